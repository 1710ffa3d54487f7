-- Asks one master for a lock. Safe to repeat. Answers 'granted <token>' or 'busy <ms left, or -1>'.
-- A request for a permit gets 'permits <number>' if the semaphore is held or awaited with another number of permits.
-- A refusal may have a second line, which names a holder.
-- In every script ARGV[1] names the operation, for whoever reads MONITOR or the slow log. Here the rest are:
--    2  the owner id
--    3  the lease in ms
--    4  the number of spare tokens to reserve
--    5  the process, as 'pid@host'
--    6  the intent: 'try' (the lock or nothing), 'queue' (the lock or a place) or 'stand-by' (only a place)
--    7  the request's number, which a message to the owner echoes
--    8  '<group> <ms>', which keeps the places of the owner's whole group for that long. ' known' follows if it has had some
--    9  '<mode> <precedence> <service>', which only a request that ends before it may leave out, for 'x usual hand-over'
--   10  a field that another library has written for this request, and that is removed
--   11  an owner to release first. The answer then starts with 'held ' or 'gone '
-- 8, 10 and 11 may be empty, and are left out if nothing follows them.
local lock, counter, ranks, entries, shares, tombstone = unpack(KEYS, 1, 6)
local owner, lease, spare, process, intent, _, _, kind, _, previous = unpack(ARGV, 2, 11)
local now = micros()

-- The simple case is a plain lock that nobody holds or awaits. Without `kind` there is no argument 10 or 11 to see to.
if not kind and redis.call('EXISTS', lock, tombstone, ranks) == 0 then
  local token = drawToken(counter, now, spare)
  writeHolder(lock, owner, 'x', token, now, process)
  redis.call('PEXPIRE', lock, lease)
  return 'granted ' .. token
end

--#include waiters
--#include plain
if not kind then
  local answer, holder = decidePlain(KEYS, ARGV, 'hand-over', now, now, now)
  if answer then return answer .. (holder or '') end
end

--#include holders
--#include queue
local queue = queueOf(holdersOf(lock, counter, shares), lock, counter, ranks, entries)
local released = previous and queue.releaseBeforeRequest(previous, intent, now) .. ' ' or ''
local answer, holder = queue.decide(ARGV, tombstone, now, now, now)
return released .. answer .. (holder or '')
