import {element} from './dom.js';
import {clock} from './format.js';

const SIZE = 100;

function shape(tag, attributes, ...children) {
  const node = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

/** A round number for the top of the axis, whose half is round too. */
function ceiling(value) {
  const unit = 10 ** Math.floor(Math.log10(value));
  return unit * [1, 2, 3, 4, 6, 8, 10].find(step => step * unit >= value);
}

const axis = (className, labels) => element('div', className, ...labels.map(label => element('span', '', label)));

/** An area chart of one field of a job's history. */
export function chart(history, field, format) {
  if (history.length < 2) return '';
  const [start, end] = [history[0].time, history.at(-1).time];
  const peak = Math.max(...history.map(point => point[field]));
  const top = ceiling(Math.max(1, peak));
  const x = time => SIZE * (time - start) / (end - start);
  const line = history.map(point => `${x(point.time)},${SIZE * (1 - point[field] / top)}`).join(' ');
  const plot = shape('svg', {viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: 'none', role: 'img'},
    shape('title', {}, `Now ${format(history.at(-1)[field])}, at most ${format(peak)}`),
    ...[0, SIZE / 2, SIZE].map(y => shape('line', {x1: 0, x2: SIZE, y1: y, y2: y})),
    shape('polygon', {points: `0,${SIZE} ${line} ${SIZE},${SIZE}`}),
    shape('polyline', {points: line}));
  return element('div', 'chart', axis('y', [top, top / 2, 0].map(format)), plot, axis('x', [start, end].map(clock)));
}
