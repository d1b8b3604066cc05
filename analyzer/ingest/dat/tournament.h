/*
 * A tree of losers: which of several players has the earliest time, and of those the lowest number.
 * Each node holds the loser of its match, so a winner's new time is settled along its own way to
 * the root. Unlike a heap's, that way is known beforehand, and the CPU can fetch all of it at once.
 */
#pragma once

#include <stdint.h>

#include "common/base/mem.h"

/* The time of a player that has nothing. */
#define TOURNAMENT_NEVER INT64_MAX

struct entrant {
	int64_t ts;
	size_t player;
};

struct tournament {
	struct entrant *nodes; /* the winner, the matches, and then the players as they began */
	size_t players;
};

static inline bool entrant_is_earlier(struct entrant a, struct entrant b)
{
	/* With no branch, as one would be mispredicted half of the time. */
	return a.ts - (a.player < b.player) < b.ts;
}

/* Makes room. Set each player's time, which is not negative, and then call tournament_start(). */
static inline void tournament_reset(struct tournament *tournament, size_t players)
{
	tournament->players = players;
	tournament->nodes = mem_resize(tournament->nodes, 2 * players + 1, sizeof(struct entrant));
	tournament->nodes[0] = (struct entrant){ TOURNAMENT_NEVER, 0 };
}

static inline void tournament_enter(struct tournament *tournament, size_t player, int64_t ts)
{
	tournament->nodes[tournament->players + player] = (struct entrant){ ts, player };
}

static inline void tournament_start(struct tournament *tournament)
{
	struct entrant *nodes = tournament->nodes;

	if (!tournament->players)
		return;
	/* First each node holds the winner of its match, and then, from the root down, the loser.
	 */
	for (size_t at = tournament->players; --at;)
		nodes[at] = nodes[2 * at + entrant_is_earlier(nodes[2 * at + 1], nodes[2 * at])];
	nodes[0] = nodes[1];
	for (size_t at = 1; at < tournament->players; at++)
		nodes[at] = nodes[2 * at + (nodes[2 * at].player == nodes[at].player)];
}

/* The winner, `player`, has a new time. Yields the new winner. */
static inline size_t tournament_replay(struct tournament *tournament, size_t player, int64_t ts)
{
	struct entrant *nodes = tournament->nodes, winner = { ts, player };

	for (size_t at = (tournament->players + player) / 2; at; at /= 2) {
		int64_t swaps = -(int64_t)entrant_is_earlier(nodes[at], winner);
		int64_t ts_bits = (nodes[at].ts ^ winner.ts) & swaps;
		size_t player_bits = (nodes[at].player ^ winner.player) & (size_t)swaps;

		nodes[at].ts ^= ts_bits;
		nodes[at].player ^= player_bits;
		winner.ts ^= ts_bits;
		winner.player ^= player_bits;
	}
	nodes[0].ts = winner.ts;
	return nodes[0].player = winner.player;
}
