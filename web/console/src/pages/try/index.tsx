import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { NotFound } from '../../app/View';
import { Ask } from './Ask';
import { Written } from './Written';

/** The visitors' pages, which need no sign-in. */
export default function Try(): ReactNode {
  return (
    <div className="mx-auto max-w-3xl">
      <Switch>
        <Route path="/try"><Ask /></Route>
        <Route path="/try/:handle">{({ handle }) => <Written key={handle} handle={handle} />}</Route>
        <Route><NotFound /></Route>
      </Switch>
    </div>
  );
}
