import type { ReactNode } from 'react';
import { Route, Switch } from 'wouter';
import { NotFound } from '../../app/View';
import { List } from './List';
import { Proof } from './Proof';

export default function Proofs(): ReactNode {
  return (
    <Switch>
      <Route path="/proofs"><List /></Route>
      <Route path="/proofs/:id">{({ id }) => <Proof key={id} id={id} />}</Route>
      <Route><NotFound /></Route>
    </Switch>
  );
}
