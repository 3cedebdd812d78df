import { ChevronRight, CircleHelp, ClipboardCheck, KeyRound, MessageCircleQuestion, ShieldCheck, Unplug, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import type { Schemas } from '../../api/client';
import { Badge, Card, count, Notice, Time, tints, type Tone } from '../../ui';

type Waiting = Schemas['Waiting'];
type Need = Schemas['Need'];

interface Kind {
  icon: LucideIcon;
  tone: Tone;
  title: (need: Need) => string;
  detail: (need: Need) => string;
  href: (need: Need) => string;
  /** Where the rest are, and what one of them is called. */
  rest: [href: string, noun: string];
}

// In this order: a question lapses in minutes, and an approval in hours.
const kinds: Record<keyof Waiting, Kind> = {
  questions: {
    icon: MessageCircleQuestion,
    tone: 'info',
    title: ({ connector }) => `${connector ? `A run of ${connector}` : 'An agent'} has a question`,
    detail: ({ detail }) => detail ?? '',
    href: ({ id }) => `/live/${id}`,
    rest: ['/runs?status=running', 'more question'],
  },
  approvals: {
    icon: ShieldCheck,
    tone: 'wary',
    title: ({ connector }) => `A call of ${connector} waits for approval`,
    detail: ({ caller, detail }) => `${caller} asked. It is held because ${detail}.`,
    href: ({ id }) => `/approvals/${id}`,
    rest: ['/approvals', 'more approval'],
  },
  unknown: {
    icon: CircleHelp,
    tone: 'wary',
    title: ({ connector }) => `A write of ${connector} may or may not have landed`,
    detail: ({ caller }) => `${caller} made the call. Somebody has to look on the site, and settle it.`,
    href: ({ id }) => `/runs/${id}`,
    rest: ['/runs?status=unknown&kind=call', 'more unknown write'],
  },
  broken: {
    icon: Unplug,
    tone: 'bad',
    title: ({ id }) => `The connector ${id} is broken`,
    detail: ({ detail }) => `Its site has changed${detail ? ` at the step ${detail}` : ''}, and no repair is in use.`,
    href: () => '/drift',
    rest: ['/drift', 'more broken connector'],
  },
  sign_ins: {
    icon: KeyRound,
    tone: 'bad',
    title: ({ id }) => `The account ${id} cannot sign in`,
    detail: () => 'Its password may have changed, or the site asks for a person.',
    href: () => '/settings/accounts',
    rest: ['/settings/accounts', 'more account'],
  },
  reviews: {
    icon: ClipboardCheck,
    tone: 'info',
    title: ({ id }) => `${id} waits for review`,
    detail: ({ caller, detail }) => `${detail}, drafted by ${caller}`,
    href: ({ id }) => `/requirements/${id}`,
    rest: ['/requirements?status=submitted', 'more draft'],
  },
};

const names = Object.keys(kinds) as (keyof Waiting)[];

export function waiting(needs: Waiting): number {
  return names.reduce((sum, name) => sum + needs[name].total, 0);
}

export function Needs({ needs }: { needs: Waiting }): ReactNode {
  const total = waiting(needs);
  if (total === 0) {
    return <Notice tone="good" title="Nothing needs a person">Approvals, reviews, questions, unknown writes, broken connectors and failed sign-ins will show here.</Notice>;
  }
  return (
    <Card flush title={<span className="flex items-center gap-2">Needs a person <Badge>{total.toLocaleString()}</Badge></span>}>
      <ul aria-label="Needs a person" className="divide-y">
        {names.flatMap((name) => {
          const { first, total } = needs[name];
          const [href, noun] = kinds[name].rest;
          return [
            ...first.map((need) => <Row key={`${name}/${need.id}`} kind={kinds[name]} need={need} />),
            total > first.length && <li key={name} className="py-2 pl-15 sm:pl-16"><Link className="link" href={href}>See {count(total - first.length, noun)}</Link></li>,
          ];
        })}
      </ul>
    </Card>
  );
}

function Row({ kind, need }: { kind: Kind; need: Need }): ReactNode {
  return (
    <li>
      <Link href={kind.href(need)} className="flex items-center gap-3 px-4 py-3 -outline-offset-2 hover:bg-well/50 sm:px-5">
        <span className={`self-start rounded-lg p-2 ${tints[kind.tone]}`}><kind.icon aria-hidden size={16} /></span>
        <span className="min-w-0 flex-1 items-center gap-4 sm:flex">
          <span className="block min-w-0 flex-1">
            <span className="block font-medium">{kind.title(need)}</span>
            <span className="line-clamp-2 text-[13px] leading-snug text-soft">{kind.detail(need)}</span>
          </span>
          <span className="text-[13px] text-soft"><Time at={need.since} /></span>
        </span>
        <ChevronRight aria-hidden size={16} className="shrink-0 text-soft" />
      </Link>
    </li>
  );
}
