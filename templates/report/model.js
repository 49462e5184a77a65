// The run's results as a tree of suites, tests and parameters.

const data = JSON.parse(document.getElementById("data").textContent);
const cells = data.cells;

// How a result looks, from best to worst. A group looks like its worst member.
const LOOKS = {
  skipped: ["–", "skipped"],
  "not-checked": ["·", "control not checked: this cell could not have seen its fault"],
  caught: ["◉", "control caught"],
  gpu: ["✓", "passed on a GPU"],
  imported: ["(✓)", "passed, imported from JUnit"],
  interpreted: ["○", "interpreted: right on a CPU, never run on a GPU"],
  compiled: ["◌", "compiled: numbers unchecked"],
  "not-run": ["?", "not run"],
  known: ["!", "known failure"],
  missed: ["⊘", "control missed"],
  failure: ["✕", "failure"],
};
const RANK = Object.fromEntries(Object.keys(LOOKS).map((look, rank) => [look, rank]));
const FAILING = new Set(["known", "missed", "failure"]);

const results = data.results.map((fields) => {
  if (!fields) return null;
  const [outcome, message, output, known, note, kernels, launches, control, change, earlier, flaky, cause] = fields;
  const text = (index) => data.texts[index];
  const plain = ["passed", "interpreted", "compiled", "skipped", "not-run"].includes(outcome);
  const look = outcome === "not-run" ? outcome : control ?? (plain ? outcome : known ? "known" : "failure");
  return {
    outcome, launches, control, change, earlier, flaky, cause, look, failing: FAILING.has(look),
    message: text(message), output: text(output), known: text(known), note: text(note), kernels: text(kernels),
    searchable: `${outcome}\n${text(message)}\n${text(known)}`.toLowerCase(),
  };
});

function lookOf(result, column) {
  return result.look !== "passed" ? result.look : cells[column].mode === "imported" ? "imported" : "gpu";
}

// Passed on a GPU and interpreted on a CPU are no difference, so columns are compared within their kind.
const kinds = Object.values(Object.groupBy(cells.keys(), (column) => cells[column].mode === "cpu"));

function differs(row) {
  const unlike = (columns, key) => columns.some((column) => key(row[column]) !== key(row[columns[0]]));
  return unlike([...cells.keys()], (result) => result?.failing ?? false) || kinds.some((kind) => unlike(kind, (result) => result?.outcome));
}

const tests = data.rows.map(([suite, id, control, indices]) => {
  const row = indices.map((index) => results[index]);
  const [, name, parameters] = id.match(/^([^]*?::[^[]*|[^[]*)(?:\[([^]*)\])?$/) ?? [, id];
  return {
    suite: data.suites[suite], id, control, row, name, parameters,
    searchable: `${data.suites[suite]} ${id}`.toLowerCase(),
    failing: row.some((result) => result?.failing),
    differs: differs(row),
    new: row.some((result) => result?.change),
  };
});

function matching(view) {
  const words = (view.get("q") ?? "").toLowerCase().split(/\s+/).filter(Boolean);
  const inResults = words.map((word) => new Set(results.filter((result) => result?.searchable.includes(word))));
  const shown = view.getAll("show").filter((flag) => ["failing", "differs", "new"].includes(flag));
  const [suite, cause, build] = ["suite", "cause", "triton"].map((key) => view.get(key));
  const failsHere = (test) => test.row.some((result, column) => result?.failing && cells[column].build === build);
  return tests.filter(
    (test) =>
      (suite === null || test.suite === suite) &&
      shown.every((flag) => (flag === "failing" && build !== null ? failsHere(test) : test[flag])) &&
      (cause === null || test.row.some((result) => result?.cause === Number(cause))) &&
      words.every((word, at) => test.searchable.includes(word) || (inResults[at].size && test.row.some((result) => inResults[at].has(result)))),
  );
}

// Suites hold test functions, which hold their parameters. Controls stand apart, after the suites.
function tree(found) {
  const grouped = (members, key) => [...Map.groupBy(members, key)];
  const functions = (members, parent) =>
    grouped(members, (test) => test.name).map(([name, cases]) =>
      cases.length === 1 && cases[0].parameters === undefined
        ? { name, test: cases[0] }
        : { key: `${parent}/${name}`, name, members: cases, children: () => cases.map((test) => ({ name: test.parameters ?? name, test })) },
    );
  const group = (key, name, members) => ({ key, name, members, children: () => functions(members, key) });
  const controls = found.filter((test) => test.control);
  return [
    ...grouped(found.filter((test) => !test.control), (test) => test.suite).map(([suite, members]) => group(`/${suite}`, suite, members)),
    ...(controls.length ? [group("controls", "Controls", controls)] : []),
  ];
}
