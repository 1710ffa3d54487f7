-- Extends a lock that this owner still holds, and takes over a higher token or a weaker mode. Safe to repeat.
-- Answers 'held <stored token>', 'gone', or 'weakened' if it needs `shares` and was not given that key.
-- A renewal is given only the keys that exist, because a cluster refuses a script with an absent key while their slot moves.
-- With `lastToken` the script has all the lock's keys, raises the counter and serves waiters.
-- With `process` as well, it takes the lock on a Redlock master that is free.
local owner, lease, token, mode, lastToken, process, maxLease, server = unpack(ARGV, 2, 9)
local lock, counter, ranks, entries, shares, tombstone, marker = unpack(KEYS, 1, 7)
if not lastToken then counter, shares = nil, KEYS[2] end

local held = onField('HGET', lock, owner)
-- An ordinary offer is a hold like any other. One under Redlock has no token yet, and is no vote, so it does not count as held.
local tokenless = held and string.find(held, '^%a+ 0 ')
if (not held or tokenless) and not process then return 'gone' end

-- The simple case is the renewal of an exclusive holder.
if not shares then
  local stored, rest = string.match(held, '^x (%d+)(.*)')
  if not stored then return 'weakened' end
  keepFor(lock, lease)
  if token ~= stored and tonumber(token) > tonumber(stored) then redis.call('HSET', lock, owner, 'x ' .. token .. rest) end
  return 'held ' .. stored
end

--#include holders
local holders = holdersOf(lock, counter, shares)
if not lastToken then return 'held ' .. holders.amend(owner, held, mode, token, lease) end

--#include waiters
--#include queue
--#include redlock
local queue = queueOf(holders, lock, counter, ranks, entries)
local stored, now = token, micros()
if held and not tokenless then
  stored = holders.amend(owner, held, mode, token, lease)
else
  if redis.call('EXISTS', tombstone) == 1 then return 'gone' end
  -- The owner holds a majority, so offers here can come to nothing, and must not keep it out.
  if tokenless then holders.remove(owner) end
  local fields = holders.blockFor(mode, now) and redis.pcall('HGETALL', lock) or {}
  for index = 1, #fields, 2 do
    if string.find(fields[index + 1], '^%a+ 0 ') then holders.remove(fields[index]) end
  end
  if holders.blockFor(mode, now) then return 'gone' end
  -- This is a vote. A young master may have given its vote to a rival's round, and forgotten that.
  if marker then
    local _, _, tooYoungFor, certificate = eligibility(marker, server, maxLease)
    if tooYoungFor > 0 and not certificate then
      markInUse(marker)
      return 'gone'
    end
  end
  holders.add(owner, mode, token, now, process, lease)
  removeWaiter(ranks, entries, owner)
end
holders.raiseCounter(lastToken)
if mode ~= 'x' then queue.serveNext(now) end
return 'held ' .. stored
