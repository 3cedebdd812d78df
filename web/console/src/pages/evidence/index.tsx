import type { ReactNode } from 'react';
import { Redirect, Route, Switch } from 'wouter';
import { Push } from './Push';

export default function Evidence(): ReactNode {
  return (
    <Switch>
      <Route path="/evidence/:id">{({ id }) => <Push key={id} id={id} />}</Route>
      <Route><Redirect replace to="/coverage/ci" /></Route>
    </Switch>
  );
}
