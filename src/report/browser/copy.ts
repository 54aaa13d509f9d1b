import { element } from './element.js';

const CONFIRMATION_MS = 2000;

export function addCopyButton(snippet: Element): void {
  const [caption, code] = [snippet.querySelector('figcaption'), snippet.querySelector('code')];
  if (!caption || !code) return;
  const button = element('button', { type: 'button', textContent: 'Copy', ariaLive: 'polite' });
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(code.textContent);
      button.textContent = 'Copied';
    } catch {
      // A page that is served over plain HTTP has no clipboard, unless it is on localhost.
      getSelection()?.selectAllChildren(code);
      button.textContent = 'Selected';
    }
    setTimeout(() => (button.textContent = 'Copy'), CONFIRMATION_MS);
  };
  button.addEventListener('click', () => void copy());
  caption.append(button);
}
