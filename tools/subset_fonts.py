"""Cut the shipped fonts from their npm packages: `python tools/subset_fonts.py`.

Needs npm and `pip install fonttools brotli`. The results are committed, so this is run only to
change the fonts or the characters that they cover.
"""

import shutil
import subprocess
import tempfile
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from fontTools.ttLib.tables.ttProgram import Program

FONTS = Path(__file__).parent.parent / "src" / "statpress" / "fonts"
PACKAGES = {
    "source-sans": "3.52.0",
    "@fontsource/stix-two-text": "5.3.0",
    "@fontsource/stix-two-math": "5.3.0",
}

LATIN = "20-7E,A0-17F,2013-2014,2018-201E,2022,2026,20AC,2212"
SANS = f"{LATIN},302,304,391-3C9,2070-2089,2190-2193,221A,221E,2248,2260,2264-2265"
# What a first course in statistics writes. A page that needs more gets the full font instead.
COMMON_MATHS = (
    "20-7E,A0,AF,B1,B7,D7,2C6,2DC,302-305,393-3A9,2016,2026,2032-2033,2061-2064,210E,2115,211D,203E,"
    "2192,21D2,2202,2207-2208,220F,2211-2212,2217,221A,221D-221E,2223,222B,223C,2248,2260,"
    "2264-2265,22A4,22C5,22EF,23DF,1D400-1D467,1D4A9,1D53C,1D6FC-1D71B,1D7CF,1D7D9"
)
FULL_MATHS = (
    "20-7E,A0-FF,2C6-2DD,300-338,391-3F5,2010-2064,20D0-20EF,2100-214F,2190-21FF,2200-22FF,"
    "2308-230B,2320-2321,239B-23B7,23DC-23E1,25A0-25CF,27E6-27FF,2A00-2A06,2A7D-2A7E,2AEB,"
    "1D400-1D56B,1D5A0-1D5D3,1D670-1D6A3,1D6A8-1D755,1D7CE-1D7E1"
)


def cut(source: Path, characters: str, *targets: str, family: str = "") -> None:
    options = subset.Options(hinting=False, layout_features=["kern", "mark", "tnum", "ccmp"])
    font = TTFont(source, recalcTimestamp=False)
    subsetter = subset.Subsetter(options)
    subsetter.populate(unicodes=subset.parse_unicodes(characters))
    subsetter.subset(font)
    if "MATH" in font:
        suit_browsers(font)
    if family:
        # The licence reserves the name "Source" for unaltered copies.
        for record in font["name"].names:
            if record.nameID in (1, 3, 4, 6):
                text = str(record).replace("Source Sans 3", family)
                record.string = text.replace("SourceSans3", family.replace(" ", ""))
    for target in targets:
        font.flavor = "woff2" if target.endswith(".woff2") else None
        font.save(FONTS / target)


def suit_browsers(font: TTFont) -> None:
    """TeX treats a lone letter and a prime specially. Browsers don't, so the font must."""
    constants = font["MATH"].table.MathConstants
    # Otherwise the subscript of a letter with a tail, such as β, sinks below its neighbours'.
    constants.SubscriptBaselineDropMin.Value = 0
    constants.SuperscriptBaselineDropMax.Value = 350
    # These are drawn already raised, and would be shrunk and raised again as superscripts.
    for name in {font.getBestCmap().get(code) for code in (0x2032, 0x2033, 0x2034)} - {None}:
        glyph = font["glyf"][name]
        glyph.coordinates, glyph.endPtsOfContours, glyph.flags = glyph.getCoordinates(font["glyf"])
        glyph.numberOfContours, glyph.program = len(glyph.endPtsOfContours), Program()
        glyph.program.fromBytecode(b"")
        glyph.coordinates.scale((1.35, 1.35))
        glyph.coordinates.translate((0, -480))
        glyph.coordinates.toInt()
        font["hmtx"][name] = tuple(round(1.35 * length) for length in font["hmtx"][name])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        wanted = [f"{name}@{version}" for name, version in PACKAGES.items()]
        subprocess.run(["npm", "install", "--prefix", folder, *wanted], check=True)
        sans, text, maths = (Path(folder, "node_modules", name) for name in PACKAGES)

        for weight, name in [("Regular", "sans"), ("Semibold", "sans-bold")]:
            source = sans / "TTF" / f"SourceSans3-{weight}.ttf"
            cut(source, SANS, f"{name}.woff2", f"{name}.ttf", family="Statpress Sans")
        for style, name in [("400-normal", ""), ("400-italic", "-italic"), ("600-normal", "-bold")]:
            for script, suffix in [("latin", ""), ("latin-ext", "-extended")]:
                source = text / "files" / f"stix-two-text-{script}-{style}.woff2"
                cut(source, f"{LATIN},180-24F", f"serif{name}{suffix}.woff2")
        source = maths / "files" / "stix-two-math-latin-400-normal.woff2"
        cut(source, COMMON_MATHS, "maths-common.woff2")
        cut(source, FULL_MATHS, "maths-full.woff2")
        (FONTS / "maths-common.txt").write_text(
            "".join(map(chr, subset.parse_unicodes(COMMON_MATHS))), encoding="utf-8"
        )

        shutil.copy(sans / "LICENSE.md", FONTS / "LICENSE-source-sans.txt")
        shutil.copy(text / "LICENSE", FONTS / "LICENSE-stix-two-text.txt")
        shutil.copy(maths / "LICENSE", FONTS / "LICENSE-stix-two-math.txt")


if __name__ == "__main__":
    main()
