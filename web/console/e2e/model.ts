import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';

type Call = [tool: string, args: object];

/** `ref` finds an element in the newest page that the model was shown. */
type Turn = (ref: (line: string) => string) => { say?: string; calls: Call[] };

/** A model that speaks Chat Completions on loopback. It thinks until it is given a turn. */
export class Model {
  /** All that it was ever sent. */
  heard = '';
  /** What it answers when it is given one tool to answer with, by that tool's name. */
  answers: Record<string, object> = {};
  private turns: Turn[] = [];
  private wake = () => {};
  private server = createServer(async (request, response) => {
    const { messages, tools } = (await json(request)) as { messages: { content: unknown }[]; tools?: { function: { name: string } }[] };
    const texts = messages.map(({ content }) => (Array.isArray(content) ? content.map((part) => part.text).join('\n') : String(content)));
    this.heard += texts.join('\n');
    const lines = texts.reverse().flatMap((text) => text.split('\n'));
    const ref = (line: string) => /\[ref=(\w+)\]/.exec(lines.find((each) => each.includes(line) && each.includes('[ref=')) ?? '')?.[1] ?? `no ${line}`;
    // The request for a connector's names gets no proposal.
    const acting = tools?.some((tool) => tool.function.name === 'finish');
    while (acting && this.turns.length === 0) await new Promise<void>((resume) => (this.wake = resume));
    const answers = Object.entries(this.answers).filter(([name]) => tools?.[0].function.name === name);
    const { say = '', calls = answers } = (acting && this.turns.shift()?.(ref)) || {};
    const tool_calls = calls.map(([name, args]) => ({ id: crypto.randomUUID(), type: 'function', function: { name, arguments: JSON.stringify(args) } }));
    response.setHeader('Content-Type', 'application/json');
    response.end(JSON.stringify({
      id: 'scripted',
      object: 'chat.completion',
      model: 'script',
      choices: [{ index: 0, finish_reason: calls.length ? 'tool_calls' : 'stop', message: { role: 'assistant', content: say, tool_calls } }],
      usage: { prompt_tokens: 1000, completion_tokens: 50 },
    }));
  });

  /** Returns the settings of a server that uses it. */
  async start(): Promise<Record<string, string>> {
    await once(this.server.listen(0, '127.0.0.1').unref(), 'listening');
    return { CLICKWRIGHT_MODEL: 'llamacpp/script', LLAMA_BASE_URL: `http://127.0.0.1:${(this.server.address() as AddressInfo).port}/v1` };
  }

  play(...turns: Turn[]) {
    this.turns.push(...turns);
    this.wake();
  }
}
