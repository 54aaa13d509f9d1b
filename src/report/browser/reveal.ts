/** Shows what the address points at, even if it is folded away or a search has hidden it. */
export function revealTarget(): void {
  const target = document.getElementById(location.hash.slice(1));
  if (!target) return;
  target.hidden = false;
  for (let fold = target.closest('details'); fold; fold = fold.parentElement?.closest('details') ?? null)
    fold.open = true;
  target.querySelector(':scope > [data-opens-with-target]')?.setAttribute('open', '');
  target.scrollIntoView({ block: target instanceof HTMLTableRowElement ? 'center' : 'start' });
}
