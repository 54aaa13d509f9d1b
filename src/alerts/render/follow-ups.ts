import { plural } from '../../base/format.js';
import { formatTime } from '../../base/time-spans.js';
import type { RunReport } from '../message.js';
import type { FollowUp, FollowUps } from '../notification.js';

export function withFollowUps(report: RunReport, followUps: FollowUps): RunReport {
  const problems = report.problems.map((problem) => {
    const followUp = followUps[problem.fingerprint];
    return followUp ? { ...problem, followUp: followUpText(followUp) } : problem;
  });
  return { ...report, problems };
}

export function followUpText(followUp: FollowUp): string {
  switch (followUp.kind) {
    case 'repeated': {
      const { laterRuns, lastStartedAt } = followUp.repeats;
      return `Seen again in ${plural(laterRuns, 'later run')}, last at ${formatTime(lastStartedAt)}.`;
    }
    case 'resolved':
      return `Resolved: the run of ${formatTime(followUp.runStartedAt)} does not have this problem.`;
    case 'new-normal':
      return `No longer reported: the run of ${formatTime(followUp.runStartedAt)} is about as slow, but that has become normal for this job.`;
    case 'prerendered':
      return followUp.text;
  }
}
