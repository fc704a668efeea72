// The book's dense tables, one for each kind.
#import "common.typ": *

#let listing-rows(listing, columns, width) = {
  let entry = listing.entry
  let wide(..style, body) = table.cell(colspan: columns.len(), align: left, ..style, body)
  let remarks = entry.details.map(run-in) + entry.notes.map(prose)
  remarks = (entry.description, ..entry.paragraphs).filter(it => it != "").map(prose) + remarks
  if listing.notes != () { remarks.push("Notes " + listing.notes.map(str).join(", ")) }
  let rows = (
    wide(fill: tint, stroke: (top: hairline), {
      box(heading(level: 2, prose(entry.name)))
      h(0.8em, weak: true) + " " + text(8pt, badge(entry.badge) + " " + emph(prose(entry.summary)))
      if entry.tags != () { " " + h(1fr) + text(7.5pt, muted, prose(entry.tags.join(", "))) }
    }),
    ..entry.table.rows.map(row => cells(columns, row)),
    wide(inset: (x: 0.35em, top: 1.5pt, bottom: 6pt), {
      set text(7.5pt, luma(40))
      if entry.picture == none { remarks.join(lozenge) } else {
        grid(columns: (1fr, auto), column-gutter: 10pt, remarks.join(lozenge), picture(entry.picture, 90pt, 30pt))
      }
      secrets(entry)
      let panel(data, width) = block(below: 3pt, sticky: true, strong(data.title)) + stat-table(data, width: width, size: 7.5pt, light: true)
      for pair in paired(entry.tables, width / 2 - 10pt, 7.5pt) {
        let width = (width - 20pt) / pair.len()
        grid(columns: (1fr,) * pair.len(), column-gutter: 12pt, ..pair.map(data => panel(data, width)))
      }
    }),
  )
  // A cell of no width, beside them all, keeps a short listing's rows on one page.
  let is-long = rows.len() + entry.tables.map(it => it.rows.len()).sum(default: 0) / 2 > 24 or (entry.description, ..entry.notes).join().len() > 2000
  (table.cell(rowspan: rows.len(), breakable: is-long, inset: 0pt, none), rows)
}

#let section-of(section) = {
  let width = if is-wide(section.columns) { long-width } else { text-width }
  heading(prose(section.title))
  block(below: 6pt, sticky: true, text(8.5pt, muted, "Rules: " + prose(section.rulebook)))
  set text(fitting(section.columns, width, 8.5pt))
  set par(leading: 0.4em)
  table(
    columns: (0pt, ..shares(section.columns)),
    align: (left, ..section.columns.map(side)),
    inset: (x: 0.35em, y: 0.36em),
    stroke: none,
    table.header(none, ..headings(section.columns)),
    ..section.listings.map(listing => listing-rows(listing, section.columns, width)).flatten(),
    table.hline(stroke: 0.6pt + accent),
  )
  set text(8pt)
  enum(numbering: "1.", spacing: 0.55em, ..section.notes.map(prose))
  for note in section.footnotes { par(text(muted, note)) }
}

#let contents-line(level, title, page, target: none) = block(above: if level == 1 { 8pt } else { 4pt }, below: 4pt, sticky: level == 1, {
  let body = {
    text(weight: if level == 1 { "bold" } else { "regular" }, title)
    box(width: 1fr, inset: (x: 2pt), line(length: 100%, stroke: (paint: luma(120), thickness: 0.5pt, dash: "dotted")))
    str(page)
  }
  if target == none { body } else { link(target, body) }
})

// Typst's own columns fill one before the next, so a short list is levelled here.
#let contents = context {
  set text(9pt)
  let places = batch.at("contents", default: none)
  if places == none {
    places = query(heading).filter(it => it.outlined).map(it => (it.level, it.body, it.location().page(), it.location()))
  }
  // A heading goes with the entry under it, so that it never ends a column.
  let entries = ()
  let waiting = none
  for (level, title, page, ..target) in places {
    waiting += contents-line(level, if type(title) == str { prose(title) } else { title }, page, target: target.at(0, default: none))
    if level > 1 { entries.push(waiting); waiting = none }
  }
  if waiting != none { entries.push(waiting) }
  if entries.len() > 130 { columns(3, gutter: 18pt, entries.join()) } else if entries != () {
    let lists = entries.chunks(calc.ceil(entries.len() / 3)).map(it => it.join())
    grid(columns: (1fr,) * 3, column-gutter: 18pt, ..lists)
  }
}

#let catalog() = {
  set page(footer: footer(none))
  show heading.where(level: 1): banner
  show heading.where(level: 2): it => text(9.5pt, weight: "bold", it.body)
  if "pages_before" not in batch {
    block(
      width: 100%, inset: (y: 12pt), stroke: (y: 2pt + accent),
      align(center, text(30pt, accent, weight: "bold", caps(prose(handout.title)))),
    )
    rubric("Contents")
    contents
  }
  for section in handout.sections {
    if is-wide(section.columns) { page(flipped: true, section-of(section)) } else { section-of(section) }
  }
}
