-- Begins a release, and ends one that concerns nobody else.
-- The first write is a delete, because Redis then lets the script finish even at its memory limit.
local tombstone = KEYS[6]
local owner, lease, channel, gateField, courtesy = unpack(ARGV, 2, 6)
local held = onLock('HDEL', owner) == 1
-- Given only when a request of this owner may still be on its way.
if tombstone then redis.call('SET', tombstone, '', 'PX', lease) end
-- `shares` counts twice, so that one call tells which of the two exist.
local others = redis.call('EXISTS', queue, shares, shares)
if others == 0 and not channel then return held and 'held' or 'gone' end
