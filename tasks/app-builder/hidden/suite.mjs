// The suite that scores every harness. It is model-written, and asks only for what the requirement and conventions say.
// It has a folder of its own because a command can read the source files next to its script.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

const { clients, notifications } = JSON.parse(readFileSync('clients.json', 'utf8'));
const [first, second] = clients;

const button = (scope, name) => scope.getByRole('button', { name }).first();
const box = (page, name) => page.getByRole('textbox', { name }).or(page.getByRole('searchbox', { name })).first();
const listed = (page, { name }) => button(page.getByRole('region', { name: 'Clients' }), name);
const details = (page) => page.getByRole('region', { name: 'Client details' });
const panel = (page) => page.getByRole('dialog', { name: 'Notifications' });
const shows = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor();
const lacks = (scope, text) => scope.getByText(text).filter({ visible: true }).first().waitFor({ state: 'hidden' });

async function listsOnly(page, wanted) {
  for (const client of wanted) await listed(page, client).waitFor();
  for (const client of clients.filter((other) => !wanted.includes(other))) {
    await listed(page, client).waitFor({ state: 'hidden' });
  }
}

async function open(page, client) {
  await listed(page, client).click();
  await shows(details(page), client.goal);
}

async function addNote(page, client, note) {
  await open(page, client);
  await box(page, 'New note').fill(note);
  await button(page, 'Save note').click();
  await details(page).getByText(note).and(page.locator(':not(textarea)')).first().waitFor();
}

async function addClient(page, client) {
  await listsOnly(page, clients);
  await button(page, 'Add client').click();
  await box(page, /^Name\W*$/i).fill(client.name);
  await box(page, /^Goal\W*$/i).fill(client.goal);
  await button(page, 'Save client').click();
  await listed(page, client).waitFor();
}

async function openNotifications(page) {
  await listsOnly(page, clients);
  await button(page, 'Notifications').click();
  for (const text of notifications) await shows(panel(page), text);
}

export default {
  'lists and counts the clients': async (page) => {
    await listsOnly(page, clients);
    await shows(page, `${clients.length} clients`);
  },

  'finds a client by part of the name': async (page) => {
    await listsOnly(page, clients);
    await box(page, 'Search clients').pressSequentially(second.name.slice(-4));
    await listsOnly(page, [second]);
  },

  'filters by stage, and back': async (page) => {
    const stage = page.getByRole('combobox', { name: 'Stage' }).first();
    await stage.selectOption({ label: second.stage });
    await listsOnly(
      page,
      clients.filter((client) => client.stage === second.stage),
    );
    await stage.selectOption({ label: 'All' });
    await listsOnly(page, clients);
  },

  'shows the chosen client, and no other': async (page) => {
    await open(page, first);
    await open(page, second);
    for (const text of [second.next_session, ...second.notes]) await shows(details(page), text);
    await lacks(details(page), first.notes[0]);
  },

  'keeps a note with its client, after a reload too': async (page) => {
    await addNote(page, first, 'Send the portfolio template');
    await page.reload();
    await open(page, first);
    await shows(details(page), 'Send the portfolio template');
    await open(page, second);
    await lacks(details(page), 'Send the portfolio template');
  },

  'shows a note as it was typed': async (page) => {
    await addNote(page, first, 'Asks for <b>more</b> & sooner');
    assert.equal(
      await details(page)
        .locator('b', { hasText: /^more$/ })
        .count(),
      0,
    );
  },

  'adds a client, who is counted and kept': async (page) => {
    const client = { name: 'Greta Lind', goal: 'Open a bakery' };
    await addClient(page, client);
    await shows(page, `${clients.length + 1} clients`);
    await page.reload();
    await open(page, client);
  },

  'shows the notifications': openNotifications,

  'takes clicks after the notifications are closed': async (page) => {
    await openNotifications(page);
    await button(panel(page), 'Close').click();
    await open(page, second);
  },

  'runs without a script error': async (page) => {
    await open(page, first);
    await openNotifications(page);
    assert.deepEqual((await page.pageErrors()).map(String), []);
  },
};
