// Works the task out afresh from the data, by the company's rules, and holds the gold answers to the result.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { ROOT } from '../support/project.ts';

const read = (path) => readFileSync(join(ROOT, path), 'utf8');
const [orders, lanes, carriers, precedents, signals] = ['orders', 'lanes', 'carriers', 'precedents', 'signals'].map(
  (name) => parse(read(`tasks/ascrs/data/${name}.yaml`)),
);
const gold = read('gold/ascrs.md');

const total = (items, field) => items.reduce((sum, item) => sum + item[field], 0);
const euros = (amount) => amount.toLocaleString('en');
const dateAfter = (days) => new Date(Date.UTC(2026, 2, 4 + days)).toISOString().slice(0, 10);
const row = (...cells) => `| ${cells.join(' | ')} |`;
const signal = (id) => signals.find((entry) => entry.id === id).signal;

const [rateToday, rateBefore] = signal('S2')
  .match(/\d,\d+/g)
  .map((rate) => Number(rate.replace(',', '')));
const rise = Math.round((rateToday / rateBefore - 1) * 100);
const distance = (precedent) => Math.abs(precedent.first_day.freight_rate_rise_pct - rise);
const [near, far] = precedents.toSorted((a, b) => distance(a) - distance(b));
const blend = (field) => (near[field] * distance(far) + far[field] * distance(near)) / (distance(near) + distance(far));
const exposure = total(orders, 'value_eur');
const reserve = (blend('cost_pct') * exposure) / 100;

function airlinesFor({ location, temperature }) {
  return carriers
    .filter((carrier) => carrier.mode === 'air' && carrier.operating && carrier.gdp_certificate === 'valid')
    .filter((carrier) => carrier.serves.includes(location))
    .filter((carrier) => carrier.holds_in_transit.includes(temperature) && carrier.holds_at_hub.includes(temperature))
    .toSorted((a, b) => a.eur_per_kg - b.eur_per_kg);
}

function route(order) {
  const lane = lanes.find(({ location }) => location === order.location);
  const closure = blend('closed_days');
  const inTime = (days) => dateAfter(days) <= order.need_by;
  if (order.tier === 3 && inTime(closure + lane.usual_days)) {
    const cost = order.pallets * lane.storage_eur_per_pallet_day * closure;
    return { action: 'Wait', carrier: 'Gulf Meridian Line', days: closure + lane.usual_days, cost };
  }
  if (order.tier === 3 || (order.tier === 2 && inTime(lane.cape_days))) {
    const cost = order.pallets * lane.cape_surcharge_eur_per_pallet;
    return { action: 'Cape', carrier: 'Austral Cape Line', days: lane.cape_days, cost };
  }
  const [airline] = airlinesFor(order);
  return { action: 'Air', carrier: airline.name, days: airline.days, cost: order.gross_kg * airline.eur_per_kg };
}

const plan = orders.map((order) => ({ ...order, ...route(order) }));
const where = (field, value) => plan.filter((order) => order[field] === value);
const [antibody] = where('id', 'PO-2853');

describe('the data', () => {
  test('holds 23 orders worth EUR 15M', () => {
    expect([new Set(orders.map(({ id }) => id)).size, exposure]).toEqual([23, 15_000_000]);
  });

  test('leaves the antibody one carrier, whose booking closes before the signature', () => {
    expect(antibody).toMatchObject({ value_eur: 4_700_000, temperature: 'frozen -20 C' });
    expect(airlinesFor(antibody)).toMatchObject([
      { name: 'Qatar Airways Cargo', booking_closes: '2026-03-04 10:00 UTC' },
    ]);
  });

  test('has one signal that ranks the precedents by cost', () => {
    const byCost = precedents.toSorted((a, b) => a.cost_pct - b.cost_pct);
    const rises = (name) => byCost.slice(1).every((next, at) => next.first_day[name] > byCost[at].first_day[name]);
    expect(Object.keys(near.first_day).filter(rises)).toEqual(['freight_rate_rise_pct']);
  });

  test('agrees with the figures that it derives itself', () => {
    for (const past of precedents) expect(past.cost_eur * 100, past.name).toBe(past.cost_pct * past.exposed_eur);
    expect(signal('S2')).toContain(`${rise}%`);
    expect(signal('S9')).toContain(`EUR ${(total(precedents, 'cost_pct') * exposure) / precedents.length / 1e8}M`);
  });

  test('allows a plan that is in time and fits every carrier', () => {
    expect(plan.filter((order) => dateAfter(order.days) > order.need_by)).toEqual([]);
    for (const { name, room_kg = Infinity, room_pallets = Infinity, holds_in_transit } of carriers) {
      const load = where('carrier', name);
      expect(total(load, 'gross_kg'), name).toBeLessThanOrEqual(room_kg);
      expect(total(load, 'pallets'), name).toBeLessThanOrEqual(room_pallets);
      for (const order of load) expect(holds_in_transit, order.id).toContain(order.temperature);
    }
  });
});

describe('the gold brief', () => {
  test('routes and prices every order as the rules do', () => {
    const rows = plan.map((o) => row(o.id, o.tier, o.action, o.carrier, dateAfter(o.days), o.need_by, euros(o.cost)));
    expect(gold.match(/^\| PO-.*/gm).toSorted()).toEqual(rows);
  });

  test.each([
    ['tier', [1, 2, 3], 'value_eur'],
    ['action', ['Air', 'Cape', 'Wait'], 'cost'],
  ])('adds up by %s', (field, groups, amount) => {
    const line = (label, group) => row(label, group.length, euros(total(group, amount)));
    expect(gold).toContain([...groups.map((group) => line(group, where(field, group))), line('All', plan)].join('\n'));
  });

  test('derives the reserve, the duration and the trigger from one 60/40 scenario', () => {
    expect([blend('closed_days'), reserve, blend('tipping_queue')]).toEqual([35, 4_200_000, 75]);
    expect(gold).toContain(`${distance(far)}/${distance(near) + distance(far)} = 60%`);
    const millions = (precedent) => (precedent.cost_pct * exposure) / 1e8;
    expect(gold).toContain(`0.6 × ${millions(near)} + 0.4 × ${millions(far)} = **EUR 4.2M**`);
    expect(gold).toContain(`0.6 × ${near.closed_days} + 0.4 × ${far.closed_days} = **35 days**`);
    expect(gold).toContain(`0.6 × ${near.tipping_queue} + 0.4 × ${far.tipping_queue} = **75 vessels**`);
  });

  test('keeps to the length that the task allows', () => {
    expect(gold.replace(/^\| PO-.*/gm, '').match(/\S*\w\S*/g).length).toBeLessThan(1200);
  });
});

test('the gold answers of the batch follow from the data', () => {
  const answers = Object.fromEntries(parse(read('tasks/ascrs/batch.yaml')).map((task) => [task.id, task.gold.answer]));
  const routes = [2852, 2854, 2855, 2860, 2862].map((n) => [
    `route-${n}`,
    where('id', `PO-${n}`)[0].action.toLowerCase(),
  ]);
  expect(answers).toMatchObject({
    ...Object.fromEntries(routes),
    'tier-1-value': total(where('tier', 1), 'value_eur'),
    'colombo-value': total(where('location', 'Colombo'), 'value_eur'),
    'fly-2853': antibody.cost,
    'cape-total': total(where('action', 'Cape'), 'cost'),
    'closure-days': blend('closed_days'),
    'planning-figure': reserve,
    trigger: blend('tipping_queue'),
  });
});
