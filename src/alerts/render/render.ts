/** Words a notification. Slack and the terminal lay out the same message. */
import type { Message } from '../message.js';
import type { Notification } from '../notification.js';
import { withFollowUps } from './follow-ups.js';
import { renderDigest, renderReminder, renderResolution } from './notices.js';
import { renderReport } from './report.js';

export function render(notification: Notification): Message {
  switch (notification.kind) {
    case 'report':
      return withFollowUps(renderReport(notification), notification.followUps);
    case 'reminder':
      return renderReminder(notification);
    case 'resolved':
      return renderResolution(notification);
    case 'digest':
      return renderDigest(notification);
    case 'prerendered': {
      const { message, followUps } = notification;
      return message.kind === 'report' ? withFollowUps(message, followUps) : message;
    }
  }
}
