// Everything from a run goes in as text nodes, never as HTML.
(() => {
  const PAGE = 20;
  const MOST_CHOICES = 40;
  const DISAGREE = "some right, some not";
  const root = document.currentScript.parentElement;
  const find = (selector) => root.querySelector(selector);
  const { conditions, items, texts } = JSON.parse(find("[type='application/json']").textContent);
  const search = find("[name=search]");
  const words = (name) => name.replaceAll("_", " ");
  const tests = [];
  let matches = items;
  let start = 0;

  function element(tag, className, ...children) {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
  }

  function menu(label, values) {
    const choices = values.map((value) => new Option(value, value));
    const select = element("select", "", new Option("any", ""), ...choices);
    const labelled = element("label", "", label, select);
    select.setAttribute("aria-label", label);
    labelled.hidden = values.length < 2;
    find(".filters").append(labelled);
    return select;
  }

  const outcomes = new Set(items.flatMap((item) => item.answers.map((a) => words(a.outcome))));
  if (items.some((item) => item.answers.length > 1)) outcomes.add(DISAGREE);
  const by = menu("Answered by", conditions);
  const outcome = menu("Outcome", [...outcomes].sort());
  const answersOf = (item) => item.answers.filter((a) => !by.value || conditions[a.by] === by.value);

  tests.push((item) => {
    const found = answersOf(item).map((answer) => words(answer.outcome));
    if (outcome.value === DISAGREE) return new Set(found.map((each) => each === "right")).size > 1;
    return outcome.value ? found.includes(outcome.value) : found.length > 0;
  });
  for (const name of new Set(items.flatMap((item) => Object.keys(item.metadata)))) {
    const values = [...new Set(items.map((item) => item.metadata[name]))].filter(Boolean);
    if (values.length > MOST_CHOICES || values.length === items.length) continue;
    const select = menu(words(name), values.sort(new Intl.Collator("en", { numeric: true }).compare));
    tests.push((item) => !select.value || item.metadata[name] === select.value);
  }
  let inFamily = null;
  tests.push((item) => {
    if (inFamily === search.value) return item.family === inFamily;
    if (!search.value) return true;
    const replies = item.answers.flatMap((a) => a.parts.filter(([name]) => !name.startsWith("Prompt")));
    item.searched ??= [item.id, item.family, texts[item.text], ...replies.map(([, at]) => texts[at])]
      .join("\n")
      .toLowerCase();
    return item.searched.includes(search.value.trim().toLowerCase());
  });

  function part([name, at], open) {
    const details = element("details", "part", element("summary", "", name), element("pre", "", texts[at]));
    details.open = open;
    return details;
  }

  function badge(answer) {
    const kind = ["right", "wrong"].includes(answer.outcome) ? answer.outcome : "other";
    const mark = { right: "✓", wrong: "✗", other: "!" }[kind];
    const said = answer.answer ?? words(answer.outcome);
    const who = conditions.length > 1 ? `${conditions[answer.by]}: ` : "";
    const made = element("span", `badge ${kind}`, `${mark} ${who}${said}`);
    made.title = made.textContent;
    return made;
  }

  function body(item) {
    const family = element("button", "", "Show its family");
    family.addEventListener("click", () => {
      find(".filters").reset();
      search.value = inFamily = item.family;
      filter();
      root.scrollIntoView();
    });
    const facts = Object.entries(item.metadata).map(([name, value]) => `${words(name)}: ${value}`);
    const question = element(
      "section", "",
      part(["Question", item.text], true),
      element("h4", "", `Gold: ${item.gold}`),
      ...item.parts.map((each, at) => part(each, at === 0)),
      element("p", "note", facts.join(" · ")),
      family,
    );
    const answers = answersOf(item).flatMap((answer) => [
      element("h4", "", badge(answer)),
      answer.reason ? element("p", "note", answer.reason) : "",
      ...answer.parts.map((each) => part(each, !/^(Prompt|Reasoning)/.test(each[0]))),
    ]);
    return element("div", "sides", question, element("section", "", ...answers));
  }

  function row(item) {
    const gold = element("span", "badge", `gold: ${item.gold}`);
    const summary = element(
      "summary", "",
      element("span", "asks", element("code", "", item.id), " ", item.question),
      element("span", "badges", gold, ...answersOf(item).map(badge)),
    );
    const details = element("details", "item", summary);
    details.addEventListener("toggle", () => details.append(body(item)), { once: true });
    return details;
  }

  function show(from) {
    start = from;
    const end = Math.min(start + PAGE, matches.length);
    const [first, last, all] = [start + 1, end, matches.length].map((n) => n.toLocaleString("en"));
    find("[role=status]").textContent = end ? `Items ${first} to ${last} of ${all}` : "No item matches";
    find("[name=previous]").disabled = start === 0;
    find("[name=next]").disabled = end === matches.length;
    find(".items").replaceChildren(...matches.slice(start, end).map(row));
  }

  function filter() {
    matches = items.filter((item) => tests.every((test) => test(item)));
    show(0);
  }

  find(".filters").addEventListener("input", filter);
  find(".filters").addEventListener("submit", (event) => event.preventDefault());
  find("[name=previous]").addEventListener("click", () => show(start - PAGE));
  find("[name=next]").addEventListener("click", () => show(start + PAGE));
  filter();
})();
