#let survey = json("survey.json")
#let (ink, soft, rule, alert, warn) = ("#1c2530", "#566270", "#d9dee4", "#b42318", "#8a5300").map(rgb)
#let tone(state) = if state in ("needs a crew", "confirmed") { alert } else if state in ("no defect seen", "seen") { ink } else { warn }
#let stated(state) = text(fill: tone(state), weight: "bold", state)
#let notice(body) = block(fill: rgb("#fff6e5"), stroke: (left: 2pt + warn), inset: 8pt, width: 100%, body)
// A long name or path may break anywhere.
#let wrapped(words) = words.replace(regex("\\S{24}"), found => found.text + "\u{200b}")
#let listing(columns, titles, rows) = table(
  columns: columns, stroke: (x, y) => (bottom: 0.5pt + rule), inset: (x: 5pt, y: 4.5pt),
  table.header(..titles.map(strong)), ..rows.flatten().map(cell => if type(cell) == str { wrapped(cell) } else [#cell]),
)

#set document(title: "Inspection report: " + survey.name, keywords: (survey.mark,))
#set text(font: "DejaVu Sans", size: 9pt, fill: ink)
#show heading: set block(above: 1.6em, below: 0.9em)
#set page(paper: "a4", margin: (x: 18mm, y: 22mm),
  header: text(8pt, soft)[#survey.client #h(1fr) #if survey.draft { text(alert, weight: "bold")[DRAFT] } #h(1em) #survey.name, #survey.date],
  footer: context align(right, text(8pt, soft, counter(page).display("1 / 1", both: true))),
)

#grid(columns: (1fr, auto), align: horizon,
  [#text(20pt, weight: "bold")[Inspection report] \ #text(12pt, soft, survey.name)],
  if survey.logo { image("logo.png", width: 48mm, height: 16mm, fit: "contain") },
)
#if survey.notice != "" { notice(survey.notice) }
#if survey.draft { notice(strong(survey.standing)) } else { par(survey.standing) }

= Summary
#survey.photos. #survey.gaps.join(" ")

#survey.audit
#grid(columns: (2fr, 3fr), gutter: 14pt,
  listing((1fr, auto), ("Towers", ""), survey.states.map(((state, count)) => (stated(state), count))),
  listing((auto, 1fr, auto), ("Severity", "Action", "Findings"), survey.severities),
)
#let crews = survey.towers.filter(tower => tower.confirmed > 0)
#if crews.len() > 0 [
  == Towers that need a crew
  #listing((auto, 1fr), ("Tower", "Confirmed defects"), crews.map(tower => (
    tower.title,
    tower.orders.map(order => order.findings).flatten().filter(one => one.status == "confirmed").map(one => one.label + " (" + one.severity + ")").join(", "),
  )))
]
== What the model covers, and what it does not
#list(..survey.scope)

#pagebreak()
= Coverage
#let again = survey.towers.filter(tower => tower.needs_flying)
#if again.len() > 0 [
  == To fly again
  #listing((auto, auto, 1fr, auto), ("Tower", "Coverage", "Why", "Position"), again.map(tower => (tower.title, stated(tower.coverage), tower.remarks, tower.place)))
]
== All towers
Strings seen counts those that could be judged and are surely distinct. A tower that is not verified is not cleared.
#listing((1fr, auto, auto, auto, auto, auto), ("Tower", "State", "Coverage", "Photos", "Judged", "Strings seen"),
  survey.towers.map(tower => (tower.title, stated(tower.state), tower.coverage, tower.photos, tower.judged, tower.strings)))
#if survey.unread.len() > 0 [
  == Not inspected
  #list(..survey.unread.map(wrapped))
]

#for tower in survey.towers.filter(tower => tower.photos > 0) {
  pagebreak()
  heading(wrapped(tower.title))
  text(11pt, stated(tower.state))
  let facts = (
    ("Position", tower.place), ("Coverage", tower.coverage), ("Remarks", tower.remarks),
    ("Photos", str(tower.photos) + ", of which " + str(tower.judged) + " could be judged and a person fully checked " + str(tower.checked)),
    ("Strings seen", tower.strings), ..tower.extra,
  ).filter(((_, value)) => value != "")
  grid(columns: (auto, 1fr), column-gutter: 12pt, row-gutter: 6pt, ..facts.map(((name, value)) => (text(soft, wrapped(name)), wrapped(value))).flatten())
  for order in tower.orders {
    heading(level: 2, "Work order " + str(order.number) + if order.place != "" { ": " + order.place })
    for one in order.findings {
      grid(columns: (56mm, 46mm, 1fr), gutter: 6pt,
        ..("close", "whole").map(kind => if one.pictured { image(str(one.id) + "-" + kind + ".jpg", width: 100%) } else { text(soft)[No picture] }),
        [
          *Finding #one.id: #wrapped(one.label)* \
          #stated(one.status), #one.severity \
          #for line in (one.where, one.action, one.note).filter(line => line != "") [#wrapped(line) \ ]
          #text(7.5pt, soft)[#wrapped(tower.title), work order #order.number \ #one.source \ #wrapped(one.photos) \ #one.decided]
        ],
      )
    }
  }
}

#pagebreak()
= Sign-off
#if survey.draft { notice(strong(survey.standing)) } else { par(survey.standing) }
#if survey.reviewers.len() > 0 [Findings were reviewed by: #survey.reviewers.join(", ").]
#v(8mm)
#table(columns: (auto, 2fr, 2fr, 1fr), rows: (auto, 16mm), align: horizon, stroke: 0.5pt + rule, inset: 8pt,
  [], [*Name*], [*Signature*], [*Date*],
  ..("Inspected by", "Approved by", "Received by").map(role => (role, [], [], [])).flatten(),
)
