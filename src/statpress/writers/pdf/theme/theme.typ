// The look of every PDF. The colours are those of the site's light theme.
// A name defined here hides Typst's own in formulas, so none may be one that maths/typst.py writes.

#let brand = rgb(read("accent.txt"))
#let (ink, faint, grey) = (rgb("#23272e"), rgb("#565d68"), rgb("#858c96"))
#let (hairline, tint) = (rgb("#d9dce2"), rgb("#f5f6f8"))
#let (blue, green) = (rgb("#0072b2"), rgb("#009e73"))
#let (gold, orange) = (rgb("#c98a00"), rgb("#d55e00"))
#let serif = "Libertinus Serif"
#let sans = ("Statpress Sans", serif)
#let column = 430pt
#let tallest = 540pt

// Pages

#let pages(title: "", author: "", course: "", mark: "", language: "en", paper: "a4",
           is-book: false, body) = {
  set document(title: title, author: if author == "" { () } else { author }, date: none)
  set text(font: serif, size: 11.5pt, fill: ink, lang: language, hyphenate: false)
  set par(leading: 0.62em, spacing: 1em)
  let margin-text = text.with(font: sans, size: 8.5pt, fill: faint)
  set page(
    paper: paper,
    margin: (x: 50% - column / 2, top: 76pt, bottom: 72pt),
    header: context margin-text({
      let begun = query(<opening>).filter(start => start.location().page() <= here().page())
      if begun != () {
        course
        h(1fr)
        if begun.last().location().page() < here().page() { begun.last().value }
      }
    }),
    footer: context margin-text({
      mark
      h(1fr)
      if not is-book { counter(page).display("1 / 1", both: true) }
      else if here().page() > 1 { counter(page).display() }
    }),
  )
  set list(indent: 0.4em, body-indent: 0.6em, marker: ([•], [–]))
  set enum(indent: 0.2em, body-indent: 0.5em)
  set raw(theme: "code.tmTheme")
  set highlight(fill: gold.lighten(72%))
  set footnote.entry(separator: line(length: 25%, stroke: 0.5pt + hairline), indent: 0pt)
  show link: set text(fill: brand)
  show strong: set text(weight: "medium")
  // The sans serif has no italic.
  show emph: set text(font: serif)
  show heading: set text(font: sans, weight: "semibold")
  show math.equation: set text(size: 0.96em)
  body
}

#let lead(body) = if body != none { block(above: 11pt, text(13pt, fill: faint, body)) }
#let byline(body) = if body != none { block(above: 11pt, text(10.5pt, font: sans, fill: faint, body)) }

// A part's name stands above the title of its first page.
#let opening(level, parts, anchor, running-title, name, description, author) = {
  if level > 0 { pagebreak(weak: true) }
  [#metadata(running-title)<opening>#anchor]
  for (depth, part) in parts {
    show heading: set text(size: 13pt, fill: brand)
    block(below: 14pt, heading(level: depth, part))
  }
  block(below: 22pt, {
    set par(leading: 0.45em)
    show selector.or(title, heading): set text(font: sans, size: 23pt, weight: "semibold")
    if level == 0 { title(name) } else { heading(level: level, name) }
    lead(description)
    byline(author)
  })
}

#let section(level, rank, body) = {
  show heading: set text(size: (15.5pt, 12.5pt).at(rank - 1, default: 11pt))
  show heading: set block(above: if rank == 1 { 24pt } else { 18pt }, below: 10pt)
  heading(level: level, outlined: rank == 1, bookmarked: true, body)
}

#let cover(name, description, author, contents) = {
  v(150pt)
  line(length: 64pt, stroke: 3pt + brand)
  title(text(font: sans, size: 32pt, weight: "semibold", name))
  v(8pt)
  lead(description)
  byline(author)
  pagebreak()
  [#metadata(none)<opening>]
  show heading: set text(size: 23pt)
  show heading: set block(below: 20pt)
  show link: set text(fill: ink)
  show footnote: none
  set outline.entry(fill: text(fill: grey, repeat(gap: 0.3em)[.]))
  show outline.entry: set text(font: sans, size: 10.5pt)
  show outline.entry.where(level: 1): set text(weight: "semibold")
  show outline.entry.where(level: 1): set block(above: 15pt)
  outline(title: contents, indent: 1.2em)
}

#let exam-cover(course, name, version, total, ..fields) = {
  set text(font: sans)
  v(110pt)
  line(length: 64pt, stroke: 3pt + brand)
  text(14pt, fill: faint, course)
  block(above: 14pt, text(28pt, weight: "semibold", name))
  block(above: 26pt, below: 50pt, width: 100%, text(16pt)[#strong(version)#h(1fr)#total])
  for field in fields.pos() {
    block(width: 100%, above: 40pt, stroke: (bottom: 0.6pt + faint), inset: (bottom: 6pt), field)
  }
  pagebreak()
}

// Text

#let go(target, body) = context {
  let found = query(target)
  if found == () { body } else { link(found.first().location(), body) }
}
#let anywhere(word) = word.clusters().map(box).join()
#let note(number, body) = footnote(numbering: _ => number, h(0.2em) + body)
#let small(body) = text(size: 0.88em, body)
#let term(body) = block(sticky: true, below: 0.62em, strong(body))
#let indented(body) = pad(left: 1.5em, body)
#let side-by-side(widths, ..parts) = grid(columns: widths, gutter: 12pt, ..parts)
#let centred(body) = align(center, body)
#let rule() = block(spacing: 1.6em, line(length: 100%, stroke: 0.6pt + hairline))
#let download(body) = text(font: sans, size: 10pt)[↓~#body]
#let numbered(name) = text(fill: ink, weight: "semibold", name)
#let edged(colour, body, ..more) = block(
  width: 100%, stroke: (left: 2pt + colour), inset: (left: 11pt, y: 4pt), ..more, body,
)
#let quotation(body) = edged(hairline, text(fill: faint, body))
#let aside(body) = edged(hairline, text(size: 0.9em, body))
#let references(..works) = for work in works.pos() {
  set text(size: 10.5pt)
  par(hanging-indent: 1.5em, spacing: 0.8em, work)
}
#let provenance(..tables) = if tables.pos() != () {
  set text(font: sans, size: 8.5pt, fill: faint)
  block(above: 20pt, width: 100%, stroke: (top: 0.5pt + hairline), inset: (top: 8pt),
    tables.pos().join(parbreak()))
}

// Formulas

#let formula(alt, maths) = math.equation(alt: alt, maths.body)
#let boxed(stroke, maths) = box(stroke: stroke, outset: (y: 3pt), inset: (x: 3pt),
  text(top-edge: "bounds", bottom-edge: "bounds", math.equation(alt: "boxed", maths.body)))

// One that is wider than the page is made smaller, or if much wider, broken at its operators.
#let displayed(alt, number, maths) = block(width: 100%, spacing: 1.1em, layout(space => {
  let equation = math.equation(block: true, alt: alt, maths.body)
  let aside = if number == none { 0pt } else { measure(number).width + 8pt }
  let width = measure(equation).width
  let scale = calc.min(1, (space.width - aside) / calc.max(width, 1pt))
  if scale < 0.8 {
    let broken = par(leading: 0.9em, math.equation(alt: alt, math.display(maths.body)))
    let lines = measure(broken, width: space.width - aside).height / measure(broken).height
    if lines > 1.5 and lines * scale >= 1 { (equation, scale) = (broken, 1) }
  }
  set text(size: 1em * scale)
  let before = calc.max(0pt, calc.min(aside, space.width - aside - width))
  grid(columns: (before, 1fr, aside), align: center + horizon, [], equation,
    align(right, text(size: 11.5pt, fill: faint, number)))
}))

// Code

#let snippet(source) = {
  show raw: set text(size: 0.98em)
  if source.len() > 36 { text(font: "DejaVu Sans Mono", size: 0.78em, anywhere(source)) }
  else { raw(source) }
}

// Long lines make the type smaller, up to a point; then they wrap.
#let verbatim(source, language) = layout(space => {
  let longest = calc.max(1, ..source.split("\n").map(line => line.clusters().len()))
  let size = calc.clamp((space.width - 1pt) / longest / 0.603 / 1pt, 6.8, 8) * 1pt
  let most = calc.max(8, int(space.width / size / 0.603))
  set par(leading: 0.6em)
  show raw: set text(size: size)
  let is-unbroken(line) = line.len() > most and line.contains(regex("\\S{40}"))
  show raw.line: line => if not is-unbroken(line.text) { line } else {
    show regex("\\S"): box
    line
  }
  raw(source, lang: language, block: true)
})
#let is-long(source) = source.matches("\n").len() > 7
#let listing(source, language) = block(
  width: 100%, fill: tint, radius: 4pt, inset: (x: 9pt, y: 8pt), breakable: is-long(source),
  verbatim(source, if language != "" { language }),
)
#let printed(source, alarming: false) = edged(
  if alarming { orange } else { hairline }, breakable: is-long(source), verbatim(source, none),
)

// Figures

#let described(alt, body) = if alt == none { pdf.artifact(body) } else { body }
#let drawing(file, alt, width, height) = layout(space => {
  let scale = calc.min(1, space.width / width, tallest / height)
  described(alt, image(file, alt: alt, width: width * scale))
})
#let embedded-image(file, alt, width, height, inline: false) = {
  let sized(width, height: auto) = described(alt, image(file, alt: alt, width: width, height: height))
  if inline { return box(sized(width, height: height)) }
  layout(space => {
    let asked = if type(width) == ratio { width * space.width } else { width }
    let size = measure(sized(asked, height: height))
    sized(size.width * calc.min(1, space.width / size.width, tallest / size.height))
  })
}

#let floating(side, body) = place(side, float: true, clearance: 20pt, block(width: 100%, body))
// A page that holds just one figure, to be made into an image.
#let picture(body) = {
  set page(width: auto, height: auto, margin: 2pt, fill: white)
  set text(font: sans, fill: ink)
  body
}
#let fitted(body) = context block(width: measure(body, width: column).width, body)

#let plot(legend, panels) = {
  set align(left)
  set text(font: sans, size: 9.5pt)
  if legend != () {
    block(below: 8pt, legend.map(((swatch, name)) => box({
      box(pdf.artifact(image(swatch, width: 18pt)), baseline: 1.6pt)
      h(4pt)
      name
      h(10pt)
    })).join(" "))
  }
  let panel((name, body)) = {
    if name != none { block(below: 5pt, text(weight: "semibold", name)) }
    body
  }
  grid(columns: (1fr,) * calc.min(2, panels.len()), gutter: 12pt, align: left + bottom,
    ..panels.map(panel))
}
#let readout(setting, words) = if setting != none or words != none {
  set align(left)
  set text(font: sans, size: 9.5pt)
  block(above: 7pt, width: 100%, { if setting != none { numbered(setting) + h(0.8em) }; words })
}

#let captioned(position, caption, body, breakable: false) = {
  show figure: set block(breakable: breakable, spacing: 16pt)
  show figure.caption: it => block(width: 100%, sticky: position == top, {
    set align(left)
    set par(leading: 0.5em)
    text(font: sans, size: 9.8pt, fill: faint, it.body)
  })
  if caption == none { block(width: 100%, breakable: breakable, spacing: 16pt, body) } else {
    figure(kind: if position == top { table } else { image }, numbering: none, outlined: false,
      gap: 8pt, caption: figure.caption(position: position, caption), block(width: 100%, body))
  }
}
#let exhibit(caption, body, several: false) = captioned(
  bottom, caption, align(center, body), breakable: several,
)

// Tables

#let marked(body) = box(fill: gold.lighten(72%), stroke: 0.8pt + gold, radius: 2pt,
  outset: (x: 2.5pt, y: 2.5pt), text(weight: "semibold", body))

#let column-name(body) = text(weight: "semibold", body)
#let tabular(columns, head, scale, heading-cells, cells, wraps: false, is-one-line: false) = {
  set text(font: sans, size: 9.6pt * scale)
  set par(leading: 0.45em)
  let rows = if cells == () { 0 } else { cells.last().y }
  block(breakable: rows > 12 or wraps, stroke: (y: 0.9pt + faint), table(
    columns: columns,
    // A line is as high as its capitals.
    rows: (auto,) * head + (if is-one-line { 0.66em + 2 * 0.46em } else { auto },),
    inset: (x: 0.62em, y: 0.46em),
    stroke: (x, y) => if y == head - 1 { (bottom: 0.5pt + grey) },
    fill: (x, y) => if y >= head and calc.odd(y - head) { tint },
    ..if heading-cells != () { (table.header(..heading-cells),) },
    ..cells,
  ))
}
#let captioned-table(caption, body, ..notes) = captioned(top, caption, breakable: true, {
  set align(left)
  if notes.pos() == () { body } else {
    block(sticky: true, below: 7pt, body)
    text(font: sans, size: 8.8pt, fill: faint, notes.pos().join(linebreak()))
  }
})

// Boxes

#let callouts = (note: blue, tip: green, important: orange, warning: orange, caution: orange)
#let edges = (solution: green, hint: gold, proof: hairline, remark: hairline, example: hairline)

#let answers(..lines) = block(fill: green.lighten(90%), radius: 3pt, inset: 6pt,
  text(font: sans, size: 10pt, lines.pos().join(linebreak())))

#let options(multiple: false, ..bodies) = {
  let mark = box(width: 8.5pt, height: 8.5pt, baseline: 0.8pt, stroke: 0.7pt + faint,
    radius: if multiple { 0pt } else { 50% })
  enum(spacing: 0.8em, number-align: start + top, ..bodies,
    numbering: n => [#pdf.artifact(mark)#h(0.6em)#numbering("a.", n)])
}

#let boxed-text(kind, name, title, points, body, room: 0, breakable: true) = {
  let inner = {
    block(sticky: true, width: 100%, below: 8pt, {
      set text(font: sans, size: 10.8pt)
      text(weight: "semibold", name)
      if title != none { h(0.6em); title }
      if points != none { h(1fr); box(text(size: 9.5pt, fill: faint, points)) }
    })
    body
    if kind == "proof" { place(bottom + right, sym.square.stroked) }
    for row in range(room) {
      block(width: 100%, height: 21pt, spacing: 0pt, sticky: row < 2 and row + 1 < room,
        breakable: false, stroke: (bottom: 0.4pt + hairline))
    }
  }
  let frame = if kind == "exercise" {
    block.with(width: 100%, inset: 11pt, stroke: (top: 2pt + brand, rest: 0.6pt + hairline))
  } else if kind in callouts {
    edged.with(callouts.at(kind), fill: tint, inset: (x: 11pt, y: 9pt))
  } else { edged.with(edges.at(kind, default: brand)) }
  frame(breakable: breakable, inner)
}
