/** Calls the service, and throws its sentence if it refuses. */
async function call(method, path, job) {
  const query = job === undefined ? '' : `?${new URLSearchParams({job})}`;
  const response = await fetch(`/api/${path}${query}`, {method, signal: AbortSignal.timeout(10_000)});
  if (response.status === 401) location.assign('/login');
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export const read = async (path, job) => (await call('GET', path, job)).json();

export const act = (action, job) => call('POST', action, job);
