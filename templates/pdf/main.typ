// The document's data is described in docs/templates.md.
#import "common.typ": *
#import "sheet.typ": sheets
#import "cards.typ": cards
#import "catalog.typ": catalog

#set document(title: handout.title, date: none)
#set page(paper: if handout.paper == "a4" { "a4" } else { "us-letter" }, margin: margin)
#set text(font: "Libertinus Serif", size: 10pt, top-edge: 0.655em, hyphenate: false, number-width: "tabular")
#set par(leading: 0.5em, spacing: 0.7em)
#set list(indent: 0pt, body-indent: 0.5em, spacing: 0.65em)

#if handout.working == () or batch == (:) {
  (sheet: sheets, cards: cards, catalog: catalog).at(handout.layout)()
}

#if handout.working != () {
  set page(footer: footer[Working])
  show heading.where(level: 1): banner
  show heading.where(level: 2): it => block(above: 14pt, sticky: true, text(11pt, it.body))
  heading[Working]
  for derivation in handout.working {
    heading(level: 2, outlined: false, bookmarked: true, prose(derivation.title))
    set text(font: "DejaVu Sans Mono", size: 7.6pt)
    set par(leading: 0.42em)
    show raw: set text(size: 7.6pt)
    for tree in derivation.stats {
      block(spacing: 0.9em, raw(tree.trim("\n", at: end)))
    }
  }
}
