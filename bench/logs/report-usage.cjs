// Preloaded into a measured process, to report its resource usage at exit.
if (require('node:worker_threads').isMainThread)
  process.on('exit', () => require('node:fs').writeSync(3, JSON.stringify(process.resourceUsage())));
