"""Seeded commands of every kind, legal or not, from so few ranks that wars are common."""

from random import Random

from dealer_assist.game import Rules, commands

CARDS = ["9S", "9H", "9?", "KS", "KD", "2C", "3C", "4C", "5C", "6C", "7C", "??"]
STAKES = [1, 3, 1000, 2500, 90000, None]


def any_rules(random: Random) -> Rules:
    return Rules(
        decks=random.randint(1, 8),
        seats=random.randint(2, 4),
        shuffler=random.choice(["hand", "hand", "continuous"]),
        burn_new_shoe=random.randint(0, 2),
        burn_relief=random.randint(0, 2),
        burn_war=random.randint(0, 3),
        burn_between=random.randint(0, 1),
        burn_dealer=random.randint(0, 1),
        burns_read=random.random() < 0.7,
        war_tie_pays=random.randint(0, 4),
        tie_pays=random.randint(9, 11),
        tie_on_war=random.random() < 0.5,
        smallest_chip=random.choice([1, 50, 500]),
        auto_next=random.random() < 0.4,
    )


def any_command(random: Random) -> commands.Command:
    seat, position, card = random.randint(1, 4), random.randint(1, 6), random.choice(CARDS)
    tie = random.choice([0, 0, 0, 0, *STAKES[3:]])
    bet, leave = commands.Bet(seat, random.choice(STAKES), tie), commands.Leave(seat)
    war, surrender = commands.War(seat, tie), commands.Surrender(seat)
    cards = random.choices(CARDS, [6, 6, 2, 3, 3, 1, 1, 1, 1, 1, 1, 0.3], k=random.randint(1, 4))
    weights = {
        commands.Draw(tuple(cards)): 14,
        bet: 8,
        war: 20,
        surrender: 6,
        commands.Next(): 10,
        leave: 2,
        commands.Deal(): 2,
        commands.Replace(position, card): 3,
        commands.Insert(position, card): 1,
        commands.Discard(position, reason="read twice # really"): 2,
        commands.Amend(random.choice([bet, leave, war, surrender])): 3,
        commands.Void(): 1,
        commands.Cut(): 0.5,
        commands.Shuffle(): 2,
        commands.Relief("Dealer #2"): 1,
        commands.Limits(1000, 50000): 0.2,
        commands.Open(): 0.2,
        commands.Close(): 0.5,
        commands.Adjust(random.randint(1, 5), seat, -250): 0.5,
        commands.SetRules(any_rules(random)): 1,
    }
    return random.choices(list(weights), list(weights.values()))[0]
