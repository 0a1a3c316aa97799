// The look of a deck's PDF. A slide's content is set as a page's is, and then enlarged to fit.
#import "theme.typ": *

#let (usual-zoom, smaller-zoom) = (2.25, 1.9)
// The height of a figure, before the zoom.
#let (usual-figure, tallest-figure) = (150pt, 420pt)
#let furniture = state("furniture")

#let deck(title: "", author: "", language: "en", mark: "", is-numbered: true, body) = {
  show: pages.with(title: title, author: author, language: language)
  set page(width: 960pt, height: 540pt, margin: (x: 42pt, top: 32pt, bottom: 46pt), header: none,
    footer: context {
      set text(size: 13pt, fill: faint)
      let number = if is-numbered { counter(page).display("1 / 1", both: true) }
      grid(columns: (1fr, auto, auto), gutter: 18pt, align: horizon, furniture.get(), mark, number)
    })
  set text(font: sans, size: 11pt)
  set par(leading: 0.55em, spacing: 0.9em)
  set list(spacing: 0.8em)
  set enum(spacing: 0.8em)
  show math.equation: set text(size: 1.04em)
  body
}

#let title-slide(course, name, description, author) = {
  text(10pt, fill: faint, course)
  block(above: 12pt, title(text(25pt, weight: "semibold", fill: brand, name)))
  lead(description)
  byline(author)
}

// The page's functions for pictures, with a limit on their height.
#let pictures(room) = {
  let limited(file, alt, width, height) = layout(space => {
    let sized(width) = described(alt, image(file, alt: alt, width: width))
    let asked = if type(width) == ratio { width * space.width } else { width }
    let size = measure(image(file, width: asked, height: height))
    let ratio = calc.min(1, space.width / size.width, room / size.height)
    align(center, sized(size.width * ratio))
  })
  (
    (file, alt, width, height) => limited(file, alt, 100%, auto),
    (file, alt, width, height, inline: false) => if inline and height != auto {
      embedded-image(file, alt, width, height, inline: true)
    } else if inline {
      box(width: width, limited(file, alt, if width == auto { auto } else { 100% }, auto))
    } else { limited(file, alt, width, height) },
  )
}
#let logo(file, ..rest) = box(pdf.artifact(image(file, height: 22pt)), baseline: 6pt) + h(10pt)

#let plot(legend, panels) = {
  set align(center)
  set text(size: 8.3pt)
  if legend != () {
    block(below: 5pt, legend.map(((swatch, name)) => box({
      box(pdf.artifact(image(swatch, width: 16pt)), baseline: 1.6pt) + h(3pt) + name + h(8pt)
    })).join(" "))
  }
  grid(columns: (1fr,) * calc.min(4, panels.len()), gutter: 6pt, align: center + bottom,
    ..panels.map(((name, body)) => {
      if name != none { block(below: 4pt, text(weight: "semibold", name)) }
      body
    }))
}
#let exhibit(caption, body, ..rest) = {
  show figure.caption: set text(size: 8.3pt, fill: faint)
  let body = block(width: 100%, align(center, body))
  if caption == none { body } else {
    figure(kind: image, numbering: none, outlined: false, gap: 5pt, caption: caption, body)
  }
}

// A table is laid out for a page's column, and made smaller if its room is narrower.
#let page-table = tabular
#let tabular(wraps: false, ..rest) = layout(space => {
  let body = page-table(wraps: wraps, ..rest)
  let width = if wraps { calc.max(column, space.width) } else { measure(body).width }
  let ratio = calc.min(1, space.width / calc.max(width, 1pt))
  scale(ratio * 100%, reflow: true, block(width: width + 1pt, body))
})

#let numbered-lines(lines, body) = {
  show raw.line: line => {
    pdf.artifact(box(width: 1.8em, text(fill: faint, str(line.number))))
    if line.number in lines { highlight(line.body) } else { line.body }
  }
  body
}

// Returns the largest value between the two, to within a few percent, that fits.
#let largest(low, high, fits) = {
  if fits(high) { return high }
  for _ in range(5) {
    let middle = (low + high) / 2
    if fits(middle) { low = middle } else { high = middle }
  }
  low
}

#let slide(anchor, name, body, asides, footer, is-section: false, is-centred: false,
           is-smaller: false) = {
  pagebreak(weak: true)
  furniture.update(footer)
  anchor
  if is-section { v(170pt) }
  if name != none {
    show heading: set text(size: if is-section { 48pt } else { 33pt }, fill: brand)
    set par(leading: 0.4em)
    block(above: 0pt, below: 26pt, heading(level: 1, name))
  }
  block(width: 100%, height: 1fr, above: 0pt, layout(space => {
    let small = if asides != none { block(text(size: 8.3pt, fill: faint, asides)) }
    let height(zoom, room) = zoom * measure(block(width: space.width / zoom, body(room) + small)).height
    let most = if is-smaller { smaller-zoom } else { usual-zoom }
    let fits(zoom) = height(zoom, usual-figure) <= space.height
    let least = most
    while least > 0.01 and not fits(least) { least *= 0.7 }
    let zoom = largest(least, calc.min(most, least / 0.7), fits)
    let room = largest(usual-figure, tallest-figure, room => height(zoom, room) <= space.height)
    let spare = calc.max(0pt, space.height - height(zoom, room)) / zoom
    let above = if is-centred { spare / 2 } else { 0pt }
    place(scale(zoom * 100%, origin: top + left, block(width: space.width / zoom,
      height: space.height / zoom + 1pt, {
        pad(top: above, body(room))
        place(bottom, small)
      })))
  }))
}
