// What the layouts share. Strings from the data are shown as they are, and never evaluated.

#let handout = json(bytes(sys.inputs.handout))
// Empty, unless the document is set in batches. Then it has `pages_before`, or is a catalog's `contents`.
#let batch = json(bytes(sys.inputs.batch))
#let page-number() = numbering(if "contents" in batch { "i" } else { "1" }, here().page() + batch.at("pages_before", default: 0))

#let accent = rgb("#5b1a18")
#let tint = rgb("#f1ece4")
#let muted = luma(70)
#let hairline = 0.4pt + luma(150)
#let margin = (x: 17mm, top: 16mm, bottom: 20mm)
#let text-width = (if handout.paper == "a4" { 210mm } else { 8.5in }) - 2 * margin.x
#let long-width = (if handout.paper == "a4" { 297mm } else { 11in }) - 2 * margin.x

// A word too long for its line may break anywhere.
#let long-word = regex("\\S{20}")
#let prose(string) = if string.contains(long-word) {
  string.split(" ").map(word => if word.len() < 20 { word } else { word.clusters().map(box).join() }).join(" ")
} else { string }

#let caps(body) = text(tracking: 0.06em, smallcaps(body))

#let footer(middle, title: handout.title) = context {
  set text(8pt, muted)
  line(length: 100%, stroke: hairline)
  v(-1pt)
  grid(
    columns: (1fr, 1fr, 3em),
    column-gutter: 1em,
    align: (left, right, right),
    prose(title), middle, strong(page-number()),
  )
}

#let banner(it) = block(
  width: 100%, above: 24pt, below: 6pt, inset: (bottom: 5pt), stroke: (bottom: 1.6pt + accent), sticky: true,
  text(18pt, accent, weight: "bold", it.body),
)

#let rubric(title, aside: none) = block(
  width: 100%, above: 15pt, below: 6pt, inset: (bottom: 3.5pt), stroke: (bottom: 0.6pt + accent), sticky: true,
  text(10.5pt, accent, weight: "bold", caps(title)) + h(1fr) + text(8pt, muted, aside),
)

#let side(column) = if column.right { right } else { left }
#let shares(columns) = columns.map(column => column.width * 1fr)

// The size of type at which some columns fit a width.
#let fitting(columns, width, most) = calc.min(most, width / columns.map(it => it.width).sum(default: 1))

#let headings(columns, fill: accent, ink: white) = columns.map(column => table.cell(fill: fill, {
  text(ink, weight: "bold", column.label)
  if column.unit != "" { linebreak() + text(0.85em, ink, column.unit) }
}))

#let cells(columns, row) = columns.zip(row).map(((column, cell)) => {
  if column.lead { text(weight: "semibold", prose(cell)) } else { prose(cell) }
})

#let stat-table(data, width: text-width, size: 10pt, light: false) = if data.columns != () {
  set text(fitting(data.columns, width, size))
  set par(leading: 0.35em)
  table(
    columns: shares(data.columns),
    align: data.columns.map(side),
    inset: (x: 0.35em, y: if light { 0.3em } else { 0.45em }),
    stroke: none,
    fill: (_, y) => if calc.even(y) and not light { tint },
    table.header(..headings(data.columns, ..if light { (fill: tint, ink: black) } else { (:) })),
    ..data.rows.map(row => cells(data.columns, row)).flatten(),
    table.hline(stroke: if light { hairline } else { 0.6pt + accent }),
  )
}

// Tables in rows of one or two. Only short ones that stay legible at half the width share a row.
#let paired(tables, half, size) = {
  let is-narrow(data) = fitting(data.columns, half, size) > size - 1pt and data.rows.len() <= 12
  let rows = ()
  for data in tables {
    if rows != () and rows.last().len() == 1 and (..rows.last(), data).all(is-narrow) { rows.last().push(data) }
    else { rows.push((data,)) }
  }
  rows
}

// Figures in a sentence. A line never breaks between a number and its unit.
#let run-in(details) = {
  if details.rounds != "" { emph(details.rounds + ": ") }
  for figure in details.figures {
    let words = if figure.text.len() < 20 { figure.text.replace(" ", "\u{a0}") } else { prose(figure.text) }
    text(weight: "semibold", figure.label) + "\u{a0}" + words
    if figure != details.figures.last() { "; " }
  }
}

#let lozenge = " " + text(0.65em, accent, baseline: -0.12em, "◆") + " "

#let dashed = (thickness: 0.5pt, dash: "dashed")
#let badge(words, fill: black, ink: white) = if words != "" { box(fill: fill, inset: (x: 0.3em), outset: (y: 0.15em), text(ink, weight: "bold", words)) }
#let secrets(entry) = for secret in entry.secrets {
  block(width: 100%, inset: 0.5em, stroke: dashed, strong(handout.secrets_heading + ": ") + prose(secret))
}
#let picture(file, width, height) = image(file, width: width, height: height, fit: "contain")

// A table that would be too small to read turns the page on its side.
#let is-wide(columns) = fitting(columns, text-width, 10pt) < 6.5pt

#let tick-boxes(shots, size) = {
  for count in shots.groups {
    let gap = size / 4
    let square(at) = (
      curve.move((at, 0pt)), curve.line((at + size, 0pt)), curve.line((at + size, size)),
      curve.line((at, size)), curve.close(mode: "straight"),
    )
    box(width: count * (size + gap) + size / 3, height: size, baseline: size / 10, curve(
      stroke: size / 18, ..range(count).map(index => square(index * (size + gap))).flatten(),
    ))
    " "
  }
}
