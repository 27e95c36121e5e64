export const count = number => Math.round(number).toLocaleString('en');

export const compact = number => number.toLocaleString('en', {notation: 'compact', maximumFractionDigits: 1});

export const plural = (number, noun) => `${count(number)} ${noun}${number === 1 ? '' : 's'}`;

export function duration(seconds) {
  if (seconds < 10) return `${+seconds.toFixed(seconds < 1 ? 2 : 1)} s`;
  if (seconds < 120) return `${Math.round(seconds)} s`;
  if (seconds < 7200) return `${+(seconds / 60).toFixed(seconds < 600 ? 1 : 0)} min`;
  if (seconds < 172800) return `${Math.round(seconds / 3600)} h`;
  return `${Math.round(seconds / 86400)} days`;
}

export const clock = time => new Date(time).toLocaleTimeString('en', {hourCycle: 'h23'});

export const moment = time => `${new Date(time).toLocaleDateString('en', {month: 'short', day: 'numeric'})}, ${clock(time)}`;
