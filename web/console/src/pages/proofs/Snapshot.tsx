import { useCallback, type ReactNode } from 'react';
import type { Schemas } from '../../api/client';
import { Badge, Bullets, Code, Facts, Table, tints, type Tone } from '../../ui';

type Value = Schemas['ProofValue'];

const toneOf = ({ tone }: Value): Tone | undefined => (tone === 'code' || tone === 'key' ? undefined : tone);

function Shown({ value }: { value: Value | undefined }): ReactNode {
  if (!value?.text) return null;
  if (toneOf(value)) return <Badge tone={toneOf(value)}>{value.text}</Badge>;
  return value.tone ? <code className={value.tone === 'key' ? 'whitespace-nowrap' : 'wrap-anywhere'}>{value.text}</code> : <bdi className="whitespace-pre-wrap wrap-anywhere">{value.text}</bdi>;
}

/** All that a proof's page shows. The page itself cannot be framed, so its words are set here anew. */
export function SnapshotView({ snapshot: { title, verdict, meaning, note, shared_by, sections } }: { snapshot: Schemas['ProofSnapshot'] }): ReactNode {
  return (
    <div className="flex flex-col gap-4">
      <div>
        <h3 className="text-lg font-semibold wrap-anywhere">{title}</h3>
        {shared_by && <p className="text-soft">Shared by {shared_by}</p>}
      </div>
      <div className={`rounded-lg px-4 py-3 ${tints[toneOf(verdict) ?? 'neutral']}`}>
        <p className="font-semibold">{verdict.text}</p>
        <p className="text-ink">{meaning}</p>
      </div>
      {note && <blockquote className="border-l-2 pl-3 whitespace-pre-wrap wrap-anywhere">{note}</blockquote>}
      {sections?.map((section, index) => (
        <div key={index} className="flex flex-col gap-2 border-t pt-3">
          <h4 className="font-semibold wrap-anywhere">{section.title} <Shown value={section.verdict} /></h4>
          {section.text && <p className="whitespace-pre-wrap wrap-anywhere">{section.text}</p>}
          <Bullets items={section.items} />
          {section.facts && <Facts facts={section.facts.map((fact) => [fact.name, <Shown value={fact} />])} />}
          {section.tables?.map(({ caption, columns, rows }, at) => (
            <div key={at}>
              {caption && <p className="mb-1 text-soft">{caption}</p>}
              <div className="rounded-lg border">
                <Table label={caption ?? section.title} rows={rows ?? []} columns={(columns ?? []).map((header, column) => ({ header, cell: (row: Value[] | null) => row?.[column]?.text && <Shown value={row[column]} /> }))} />
              </div>
            </div>
          ))}
          {section.code && <Code label={section.title}>{section.code}</Code>}
          {section.pictures?.map((picture, at) => <Png key={at} {...picture} />)}
        </div>
      ))}
    </div>
  );
}

/** The content security policy allows a picture from a blob, and none from a data: address. */
function Png({ png, caption }: Schemas['ProofPicture']): ReactNode {
  const load = useCallback((image: HTMLImageElement) => {
    const address = URL.createObjectURL(new Blob([Uint8Array.from(atob(png), (letter) => letter.charCodeAt(0))], { type: 'image/png' }));
    image.src = address;
    return () => URL.revokeObjectURL(address);
  }, [png]);
  return (
    <figure>
      <img ref={load} alt={`The page: ${caption}`} className="w-full max-w-2xl rounded-lg border" />
      <figcaption className="text-[13px] text-soft">{caption}</figcaption>
    </figure>
  );
}
