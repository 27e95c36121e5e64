import {read} from './api.js';
import {element, fill, show} from './dom.js';
import {clock, compact, duration, plural} from './format.js';
import {JobCard} from './job.js';
import {verdict} from './standing.js';

const POLL_MS = 2000;

const overview = document.getElementById('overview');
let cards = new Map();
let timer;
let latestPoll = 0;

function announce({word, tone}, census) {
  document.getElementById('verdict').className = tone;
  document.title = `${word} · Drover`;
  fill(overview, {verdict: word, census});
}

function showOverview(status) {
  const {jobs, problems, now} = status;
  const sum = value => jobs.reduce((total, job) => total + value(job), 0);
  const tables = sum(job => job.tables.length);
  announce(verdict(status), `${plural(jobs.length, 'job')} · ${plural(tables, 'table')} · as of ${clock(now)}`);
  fill(overview, {
    lag: duration(Math.max(0, ...jobs.map(job => job.lag))),
    backlog: compact(sum(job => job.backlog)),
    rate: compact(Math.round(sum(job => job.rate))),
    rejects: compact(sum(job => job.rejects)),
  });
  show(document.getElementById('problems'), ...problems.map(({file, line, cause}) =>
    element('p', 'note warn', element('strong', '', line ? `${file}, line ${line}: ` : `${file}: `), cause)));
}

function showJobs({jobs, now}) {
  const list = document.getElementById('jobs');
  const isFirstSight = cards.size === 0;
  cards = new Map(jobs.map(job => [job.name, cards.get(job.name) ?? new JobCard(poll)]));
  jobs.forEach(job => cards.get(job.name).update(job, now));
  const nodes = [...cards.values()].map(card => card.node);
  if (nodes.length !== list.children.length || nodes.some((node, i) => node !== list.children[i])) {
    list.replaceChildren(...nodes);
  }
  if (isFirstSight && jobs.length) {
    cards.get((jobs.find(job => job.failing || job.stale || job.rejects) ?? jobs[0]).name).setOpen(true);
  }
}

/** A tab that nobody sees asks nothing. An answer that a later one has overtaken is dropped. */
async function poll() {
  clearTimeout(timer);
  if (document.hidden) return;
  const thisPoll = ++latestPoll;
  const status = await read('status').catch(() => null);
  if (thisPoll !== latestPoll) return;
  timer = setTimeout(poll, POLL_MS);
  document.body.classList.toggle('unreachable', !status);
  if (status) {
    showOverview(status);
    showJobs(status);
  } else {
    announce({word: 'The service does not answer', tone: 'bad'}, 'This is what it last said.');
  }
}

document.addEventListener('visibilitychange', poll);
poll();
