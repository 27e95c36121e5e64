// Text enters the page only as text nodes. The content security policy forbids the ways that would parse it.

export function element(tag, className, ...children) {
  const node = document.createElement(tag);
  if (className) node.className = className;
  node.append(...children);
  return node;
}

export const slot = (root, name) => root.querySelector(`[data-slot="${name}"]`);

/** Leaves what has not changed alone, so that a reader's selection survives the next poll. */
export function show(parent, ...children) {
  const next = element('div', '', ...children.filter(child => child !== '')).childNodes;
  const current = parent.childNodes;
  if (next.length !== current.length || [...next].some((node, i) => !node.isEqualNode(current[i]))) {
    parent.replaceChildren(...next);
  }
}

export function fill(root, contentBySlot) {
  for (const [name, content] of Object.entries(contentBySlot)) show(slot(root, name), content);
}

/** Each column is [heading, the cell of a row, an optional class]. No rows make no table. */
export function table(rows, columns) {
  const line = (tag, content) => element('tr', '', ...columns.map(column => element(tag, column[2], content(column))));
  return rows.length === 0 ? '' : element('table', '',
    element('thead', '', line('th', ([heading]) => heading)),
    element('tbody', '', ...rows.map(row => line('td', ([, cell]) => cell(row)))));
}
