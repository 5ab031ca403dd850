// This module gives each kind of alert, and each of the conditions in floor/condition.js, its name
// and its advice. The most pressing kinds come first.

import { t } from "../text.js";

// For these, someone has to go to the table now.
const URGENT = {
  "floor-call": [t("Call for the floor"), t("The dealer is waiting for a supervisor.")],
  "impossible-card": [t("Impossible card"), t("More copies of a card came out than the shoe has decks. Stop the game and count the cards.")],
  unshuffled: [t("Unshuffled cards"), t("Six cards came out in factory order. Stop the game and have the shoe shuffled.")],
  "raised-stake": [t("Stake raised"), t("A stake was raised, or a seat added, with a card already face up. Check it against the video.")],
  "chips-moved": [t("Chips moved"), t("The overhead camera saw chips come to a spot, or leave it, after the first card. Check it against the video.")],
  "felt-differs": [t("Felt differs"), t("The overhead camera doesn't see what the screen shows. The amounts wait until the two agree.")],
  "dealt-again": [t("Cards dealt again"), t("Cards that had been burned or shown were kept for the next round. Players may know them.")],
  unsettled: [t("Round not settled"), t("Play went on, or the table closed, before the dealer said that a round was settled. Its page shows what may be owed.")],
  "not-saving": [t("Not saving"), t("The table's disk is refusing records, so play can't go on. This ends when the disk accepts them.")],
  "no-contact": [t("No contact"), t("The table's machine isn't answering, so its figures here are behind. This ends when it is heard again.")],
  "broken-chain": [t("Altered record"), t("A record from the table doesn't follow the one before it. Run verify on the table's machine.")],
  "table-conflict": [t("Two machines, one table"), t("Two machines claim the same table. Give one of them another id.")],
  "journal-gap": [t("Missing records"), t("Some of the table's records haven't reached this machine, so its figures here are behind.")],
  "not-permitted": [t("Not reaching the pit"), t("The servers refuse this table's records. They are safe on its own machine, and dealing can go on.")],
  "records-refused": [t("No room for records"), t("The NATS servers refuse this table's records, which wait on its own machine. Raise the stream's limits, or free some disk.")],
  overstepped: [t("Speaking for another table"), t("This table's machine recorded something that isn't its business. That counts for nothing here. Have the machine examined.")],
  journal: [t("Data folder damaged"), t("A file of the data folder was damaged or deleted. This says what was done, and whether anything is lost.")],
  disk: [t("Disk trouble"), t("The disk refused a record. Check the felt against the screen, and free some space.")],
  reader: [t("Reader trouble"), t("A card may have been missed. Check the felt against the screen, then the reader and its cable.")],
  "reader-stuck": [t("Reader stuck"), t("The reader sent more cards than a round can use. Take the card away from it, and clear its reads at the console.")],
  "reader-off": [t("Reader off"), t("The table is open, and its reader isn't working. This ends when the reader is back, or the table closes.")],
};

// For these, someone has to look in good time.
const ROUTINE = {
  "in-doubt": [t("Round in doubt"), t("The cards may be in the wrong places. This ends when the dealer has checked the felt or repaired the round.")],
  stalled: [t("Round stalled"), t("A round is unfinished, and there has been no play for three minutes. This ends when play goes on.")],
  "tray-variance": [t("Tray over or short"), t("A count doesn't agree with the play. Check the count and the slips, then the rounds. The table's report has the period and its dealers.")],
  "needs-fill": [t("Needs a fill"), t("By the play and the buy-ins, the tray is running low. This ends when a fill is recorded.")],
  "late-wager": [t("Late wager"), t("A wager or a decision was made with the cards that decide it already out of the shoe.")],
  "past-cut": [t("Past the cut card"), t("A round was dealt after the cut card came out. The shoe needs a shuffle.")],
  "outside-limits": [t("Outside the limits"), t("A wager was outside the table's limits. It is settled in full.")],
  "large-payout": [t("Large payout"), t("A seat won more than the house's set amount in one round.")],
  void: [t("Round voided"), t("Every stake was to be returned.")],
  correction: [t("Round corrected"), t("A card, a wager or a decision was changed. The round shows before and after.")],
  adjustment: [t("Round adjusted"), t("Money was given or taken over a closed round. It counts in the reports.")],
  "opener-differs": [t("Opener differs"), t("The tray opened with more or less than it closed with. Its page shows both counts.")],
  "rounds-refused": [t("Other systems are behind"), t("The NATS servers refuse this table's settled rounds. None is lost: they follow when the stream has room.")],
  clock: [t("Clock trouble"), t("The machine's clock may be wrong. Play can go on. On that machine, a supervisor checks it under Set-up, Clock.")],
  "table-absent": [t("Table no longer set up"), t("It has records, but has been renamed or taken out of the settings.")],
  "books-settings": [t("The books' settings changed"), t("The currency or the gaming day is no longer what it was.")],
  backup: [t("Backup trouble"), t("A scheduled backup failed or was missed. A supervisor can see why under Set-up, Backups.")],
  "witness-blind": [t("Overhead camera blind"), t("The shoe still deals, but nothing checks it against the felt.")],
  "keyed-card": [t("Card keyed by hand"), t("A card was keyed although the reader was working.")],
  "unread-card": [t("Unread card keyed"), t("The reader couldn't read a card, and the dealer keyed it. Many of these mean a dirty reader or worn cards.")],
};

const KINDS = new Map(Object.entries({ ...URGENT, ...ROUTINE }));
const ORDER = [...KINDS.keys()];

// Another machine may run a newer version, with kinds that this one doesn't know.
export const nameOf = (kind) => KINDS.get(kind)?.[0] ?? kind;
export const adviceOn = (kind) => KINDS.get(kind)?.[1] ?? "";
export const isUrgent = (kind) => !Object.hasOwn(ROUTINE, kind);
export const signOf = (kind) => (isUrgent(kind) ? "▲" : "◆");

/** Sorts by kind, and within a kind puts first the one that has waited longest. */
export const mostPressingFirst = (matters) => [...matters].sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind) || (a.time_ms ?? 0) - (b.time_ms ?? 0));

// An alert that is no table's, such as a backup's, is about a logbook, whose name starts with an underscore.
export const isTable = (table) => !table.startsWith("_");
export const tableName = (table) => (isTable(table) ? t("Table %(table)s", { table }) : t("The pit"));
