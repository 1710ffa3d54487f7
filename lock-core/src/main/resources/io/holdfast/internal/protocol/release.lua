-- Gives up the lock or the place in its queue. Safe to repeat. Answers 'held' or 'gone'.
-- The first write is a delete, because Redis then lets the script finish even at its memory limit.
local tombstone = KEYS[5]
local owner, lease, gateField, gateChannel = ARGV[2], ARGV[3], ARGV[4], ARGV[5]

local held = onLock('HDEL', owner) == 1
local freed = (gateField and onLock('HDEL', gateField) == 1) or held
-- Given only when a request of this owner may still be on its way.
if tombstone then redis.call('SET', tombstone, '', 'PX', lease) end
if redis.call('EXISTS', queue) == 1 then
  if not held then dequeue(owner) end
  if redis.call('EXISTS', lock) == 0 and offer(micros()) then freed = false end
end
if gateChannel and freed then redis.pcall('PUBLISH', gateChannel, '0') end
return held and 'held' or 'gone'
