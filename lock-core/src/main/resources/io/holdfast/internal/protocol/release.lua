-- Gives up a lock or a place in its queue, and serves whoever is next. Safe to repeat. Answers 'held' or 'gone'.
-- The tombstone is given only when a request of this owner may still be on its way. Only it needs the lease.
-- `groupLease` is as in acquire.lua. It keeps the other places of a group whose members leave too fast for any to poll.
-- The last three arguments are given where plain Redisson may wait for the key: the channel of its waiters, the milliseconds
-- for which Holdfast's waiters stand back if anybody listens there, and a field that Redisson has written for this owner.
local lock, counter, ranks, entries, shares, tombstone = unpack(KEYS, 1, 6)
local owner, lease, groupLease, channel, standBack, externalField = unpack(ARGV, 2, 7)

-- The first write is a delete, because Redis then lets the script finish even at its memory limit.
local held = onField('HDEL', lock, owner) == 1
local answer = held and 'held' or 'gone'
if tombstone then redis.call('SET', tombstone, '', 'PX', lease) end
if not channel and redis.call('EXISTS', ranks, shares) == 0 then return answer end

--#include waiters
local now = micros()

-- The usual hand-over: the lock is free, its first waiter lives and wants all of it, and no group is due for a roll call.
-- This is what queue.serveNext would do then, for half the work.
if held and not groupLease and redis.call('EXISTS', lock, shares) == 0
  and not redis.call('ZRANGE', ranks, '(' .. rollCallScore(now), '+inf', 'BYSCORE', 'LIMIT', '0', '1')[1] then
  local first = readWaiter(ranks, entries, redis.call('ZRANGE', ranks, '0', '0')[1], now)
  if first.left > 0 and first.mode == 'x' and first.service ~= 'wake' then
    local token = first.service == 'vote' and '0' or drawToken(counter, now, first.spare)
    writeHolder(lock, first.owner, 'x', token, now, first.process)
    redis.call('PEXPIRE', lock, digits(first.left))
    removeWaiter(ranks, entries, first.owner)
    tell(ranks, 'granted', first.owner, first.number .. ' ' .. token)
    return answer
  end
end

--#include holders
--#include queue
local holders = holdersOf(lock, counter, shares)
local queue = queueOf(holders, lock, counter, ranks, entries)
holders.unshare(owner, held)
if not held then removeWaiter(ranks, entries, owner) end
queue.reportLostGroup(groupLease)
queue.renewGroup(groupLease, now)

local freed = (externalField and onField('HDEL', lock, externalField) == 1) or held
if channel and freed and redis.call('EXISTS', lock) == 0 then
  local plain = redis.pcall('PUBLISH', channel, '0')
  -- On a cluster, Redisson's waiters listen to the shard's channel where the server has one.
  local sharded = redis.pcall('SPUBLISH', channel, '0')
  local heard = (tonumber(plain) or 0) + (tonumber(sharded) or 0) > 0
  if heard and standBack ~= '0' then queue.keepTurnForRedisson(standBack, now) end
end

queue.serveNext(now)
return answer
