import { Check, Copy, Download } from 'lucide-react';
import { useEffect, useRef, useState, type ReactNode, type RefObject } from 'react';
import { Actions, Button } from './Button';
import { saveFile } from './files';

/** Over plain HTTP a browser has no clipboard to give, and the block is selected instead. */
function CopyButton({ label, text, block, className }: { label: string; text: string; block: RefObject<HTMLElement | null>; className?: string }): ReactNode {
  const [copied, setCopied] = useState<string>();
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(text);
    } catch {
      if (block.current) getSelection()?.selectAllChildren(block.current);
    }
  };
  return (
    <Button small tone="quiet" className={className} icon={copied === text ? Check : Copy} aria-label={`Copy ${label}`} onClick={() => void copy()} onBlur={() => setCopied(undefined)}>
      <span className="max-sm:hidden">{copied === text ? 'Copied' : 'Copy'}</span>
    </Button>
  );
}

/** Text to copy. */
export function Code({ label, children }: { label: string; children: string }): ReactNode {
  const block = useRef<HTMLPreElement>(null);
  return (
    <div className="flex min-w-0 items-start rounded-lg bg-well">
      <pre ref={block} tabIndex={0} role="group" aria-label={label} className="max-h-[32rem] min-w-0 flex-1 overflow-auto p-3 text-[13px] leading-relaxed whitespace-pre-wrap wrap-anywhere">
        {children}
      </pre>
      <CopyButton label={label} text={children} block={block} className="m-1.5" />
    </div>
  );
}

/** A file of code with its lines numbered, to copy or download. It opens at the first line that is marked. */
export function Listing({ name, marked = [], children }: { name: string; marked?: number[]; children: string }): ReactNode {
  const block = useRef<HTMLPreElement>(null);
  const first = marked[0];
  useEffect(() => {
    const line = first && block.current?.children[first - 1];
    if (line instanceof HTMLElement) block.current?.scrollTo(0, line.offsetTop - 120);
  }, [first, children]);
  return (
    <div className="min-w-0 overflow-clip rounded-lg border bg-well">
      <div className="flex items-center justify-between gap-2 border-b py-1 pr-1.5 pl-3">
        <code className="min-w-0 truncate text-soft">{name}</code>
        <Actions className="shrink-0 gap-0">
          <CopyButton label={name} text={children} block={block} />
          <Button small tone="quiet" icon={Download} aria-label={`Download ${name}`} onClick={() => saveFile(name, children)}><span className="max-sm:hidden">Download</span></Button>
        </Actions>
      </div>
      <pre ref={block} tabIndex={0} role="group" aria-label={name} className="relative max-h-[32rem] overflow-auto py-2 text-[12.5px] leading-relaxed -outline-offset-2 whitespace-pre-wrap wrap-anywhere">
        {children.split(/(?<=\n)/).map((line, index) => (
          <span key={index} data-line={index + 1} className={`relative block pr-3 pl-12 before:absolute before:left-0 before:w-9 before:text-right before:content-[attr(data-line)] ${marked.includes(index + 1) ? 'bg-bad-tint before:font-bold before:text-bad' : 'before:text-soft'}`}>
            {line}
          </span>
        ))}
      </pre>
    </div>
  );
}
