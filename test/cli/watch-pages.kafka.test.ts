import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { copyOf, recording } from '../../bench/workload.js';
import { freePorts } from '../../scripts/kafka/ports.js';
import { newCli } from '../support/cli.js';
import { envelopesOf } from '../support/corpus.js';
import { describeWithKafka, eventually, publish } from '../support/kafka.js';
import { serve } from '../support/pages.js';
import { cliWith } from '../support/runs.js';
import { SERIES } from '../support/series.js';
import { startSlack } from '../support/slack-stand-in.js';

describeWithKafka('watch', ({ brokers, newTopic }) => {
  test('links its Slack report to a page that shows the run while it still runs', async () => {
    const kafka = { brokers, topic: newTopic() };
    const unfinished = [...copyOf(await recording('row-giant-string'), 1)].slice(0, -1);
    await publish(kafka, unfinished);
    const slack = await startSlack();
    const cli = newCli({ ...slack.env, KAFKA_BROKERS: brokers.join() });
    const [port] = await freePorts(0);
    writeFileSync(join(cli.folder, 'config.yaml'), `pages: { port: ${port} }`);
    const watch = cli.start(['watch', '--topic', kafka.topic, '--config', 'config.yaml']);

    await eventually(() => expect(slack.messages).toHaveLength(1));
    const link = `http://127.0.0.1:${port}/runs/${unfinished[0].runId}`;
    expect(JSON.stringify(slack.messages[0])).toContain(`"${link}"`);
    const page = await (await fetch(link)).text();
    expect(page).toContain('row-skew');
    expect(page).toContain('it is still running');

    watch.child.kill('SIGTERM');
    expect(await watch.ended).toMatchObject({ status: 0 });
  });

  test('with --once finds a regression in a run that came before its past, and leaves the port to serve', async () => {
    const kafka = { brokers, topic: newTopic() };
    await publish(kafka, SERIES.toReversed().flatMap(envelopesOf), true);
    const cli = cliWith([]);
    const { url, json } = await serve(cli);
    writeFileSync(join(cli.folder, 'config.yaml'), `pages: { port: ${new URL(url).port} }`);

    const flags = ['--brokers', brokers.join(), '--topic', kafka.topic, '--config', 'config.yaml'];
    expect(await cli.run(['watch', '--once', ...flags])).toMatchObject({ status: 0 });
    const [{ latest }] = (await json('/api/jobs')).jobs.shown;
    expect(latest.findings).toContainEqual(expect.objectContaining({ rule: 'regression' }));
  });
});
