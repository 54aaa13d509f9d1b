import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { html } from '../../../src/report/html/html.js';
import { fitText } from '../../../src/report/html/plan/fit-text.js';
import { layOut } from '../../../src/report/html/plan/layout.js';
import { planAnchors } from '../../../src/report/html/plan/section.js';
import { textComparison } from '../../../src/report/html/plan/text-plan.js';
import { briefRows } from '../../../src/report/html/plan/words.js';
import { MAX_PLAN_DEPTH } from '../../../src/spark/plan/info.js';
import { planGraphOf } from '../../../src/views/query-page/plan-graph.js';
import { op, query } from '../../support/facts.js';
import { findingOn, ran, sectionOf, unionOfJoins } from '../../support/plan-graphs.js';

const boxCount = (markup: string) => markup.match(/class="box /g).length;

describe('the layout of a plan', () => {
  const { box } = fc.letrec((tie) => ({
    box: fc.record({
      node: fc.record({ type: fc.constant('operator'), stages: fc.constantFrom([], [1], [1], [1], [2]) }),
      height: fc.integer({ min: 24, max: 120 }),
      inputs: fc.oneof(
        { maxDepth: 6 },
        fc.constant([]),
        ...[1, 2, 3].map((maxLength) => fc.array(tie('box'), { minLength: 1, maxLength })),
      ),
    }),
  }));
  const meet = (a, b) =>
    a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height;
  const holds = (a, b) =>
    a.x <= b.x && a.y <= b.y && a.x + a.width >= b.x + b.width && a.y + a.height >= b.y + b.height;

  test('puts every box within its own outline, and lets no two outlines meet', () => {
    fc.assert(
      fc.property(box, (root) => {
        const { regions, width, height } = layOut(root, (each) => each.height);
        return regions.every(
          ({ members, rects }, index) =>
            members.every((member) => rects.some((rect) => holds(rect, member))) &&
            rects.every((rect) => holds({ x: 0, y: 0, width, height }, rect)) &&
            regions.slice(0, index).every((other) => !other.rects.some((a) => rects.some((b) => meet(a, b)))),
        );
      }),
    );
  });
});

describe("a plan's section", () => {
  test('lists the costliest operator first, and links to its box, its stage and its findings', () => {
    const facts = unionOfJoins(3, 'orders_1');
    const graph = planGraphOf(facts, []);
    const { id, stages } = graph.nodes.toSorted((a, b) => b.coreMs - a.coreMs)[0];
    const markup = String(sectionOf(facts, [findingOn(id)]));
    expect(/<ol.*?href="(.*?)"/.exec(markup)[1]).toBe(`#query-7-operator-${id}`);
    expect(markup).toContain(`class="box heat4 first" id="query-7-operator-${id}"`);
    expect(markup).toContain(`href="/runs/run/stages/${stages[0]}"`);
    expect(markup).toContain(`<g class="pin warning"><a href="/runs/run/findings/f${id}"`);
  });

  test("says that its times are those of tasks, and that a scan's bytes are those of its files", () => {
    const plan = op.fileScan({ table: 'orders', measured: { rows: 10, bytes: 2 ** 30, ms: 900 } });
    const markup = String(sectionOf(ran(plan)));
    expect(markup).toContain('1 s of task time:');
    expect(markup).toContain('>1 GiB of files</text>');
  });

  describe('with wrappers', () => {
    const wrapped = (conversionMs: number) =>
      ran(
        op.adaptive(
          {},
          op.other(
            { label: 'ColumnarToRow', role: 'columnar-to-row', measured: { ms: conversionMs } },
            op.fileScan({ measured: { ms: 700 } }),
          ),
        ),
      );

    test('folds them into the box of their input, where they keep their anchors and their times', () => {
      const markup = String(sectionOf(wrapped(3)));
      expect(boxCount(markup)).toBe(1);
      expect(markup).toContain('ColumnarToRow (3 ms)');
      const anchors = planAnchors({ id: '7', graph: planGraphOf(wrapped(3), []) });
      expect(markup.match(/(?<= id=")query-7-operator-\d+/g).sort()).toEqual(anchors);
    });

    test('gives one its own box if it is costly or has a finding', () => {
      expect(boxCount(String(sectionOf(wrapped(300))))).toBe(2);
      expect(boxCount(String(sectionOf(wrapped(3), [findingOn(1)])))).toBe(2);
    });
  });

  test('opens at the stage that failed, though another cost more', () => {
    const facts = unionOfJoins(3);
    const failed = facts.stages.at(-1);
    failed.error = 'Out of memory';
    const markup = String(sectionOf(facts));
    expect(markup).toContain(
      `first" id="query-7-operator-${facts.operators.indexOf(failed.fragment.output)}"`,
    );
    expect(markup).toContain(`Stage ${failed.id} failed`);
  });

  test('draws a plan that never ran without any figure', () => {
    const markup = String(sectionOf(query({ plan: op.sort({}, op.fileScan()) })));
    expect(boxCount(markup)).toBe(2);
    expect(markup).toContain('the log has no time');
    expect(markup).not.toMatch(/NaN|Infinity|undefined|null|\d ms|\d rows/);
  });

  test('draws all of 400 operators in 250 kB, and says what it leaves out of 3,000', () => {
    const markup = String(sectionOf(unionOfJoins(67)));
    expect(boxCount(markup)).toBe(403);
    expect(markup.length).toBeLessThan(250_000);
    expect(markup).not.toContain('left out');
    expect(String(sectionOf(unionOfJoins(500)))).toMatch(/has 600 of 3,001 operators.*operators left out/s);
  });

  test('draws the deepest plan that a log may have', () => {
    let plan = op.fileScan();
    for (let depth = 1; depth < MAX_PLAN_DEPTH; depth++) plan = op.filter({}, plan);
    expect(String(sectionOf(ran(plan)))).toContain('400 operators left out');
  });
});

test('a comparison of plans indents with spaces', () => {
  const plans = { before: 'Project\n  Sort\n    Scan a', after: 'Project\n  Sort\n    Scan b' };
  const markup = String(html`${textComparison(plans, { titles: ['Old', 'New'], isOpen: true })}`);
  expect(markup).toContain('<ins><i>    </i><span><b>Scan</b> b</span></ins>');
});

test('rows are rounded to three digits', () => {
  expect([1, 9999, 12_345, 999_999, 8_639_936_081].map(briefRows).join()).toBe(
    '1 row,9,999 rows,12.3K rows,1M rows,8.64B rows',
  );
});

test('a text of wide characters is cut sooner', () => {
  expect(['iiiiiiiiii', 'WWWWWWWWWW', '注文注文注文'].map((text) => fitText(text, 5))).toEqual([
    'iiiiiiiiii',
    'WWWW…',
    '注文注…',
  ]);
});
