-- Answers 'free', or 'held <token> <age in microseconds> <ms left, or -1> <waiters> <mode> <holders> <holder>' about
-- the holder with the lowest token.
--#include waiters
--#include holders
--#include queue
local lock, counter, ranks, entries, shares = unpack(KEYS, 1, 5)
local now, fields = micros(), redis.call('HGETALL', lock)
local shown, holders = nil, 0
for index = 1, #fields, 2 do
  local owner = fields[index]
  local mode, token, since, holder = string.match(fields[index + 1], '^(%a+) (%d+) (%d+) (.*)')
  -- An offer that has no token yet is no hold. Offers to different waiters would pass for one holder's majority.
  local isOffer = token == '0'
  if not token or not string.find(owner, '^hf1:') then mode, token, since, holder = 'x', '0', now, owner end
  local ends = mode ~= 'x' and redis.call('ZSCORE', shares, owner)
  local left = ends and math.abs(ends) - math.floor(now / 1000)
  if not isOffer and (not left or left >= 0) then
    holders = holders + 1
    if not shown or tonumber(token) < tonumber(shown.token) then
      shown = {mode = mode, token = token, age = math.max(0, now - since), left = left, holder = holder}
    end
  end
end
if not shown then return 'free' end
local left = shown.left or redis.call('PTTL', lock)
local waiters = queueOf(holdersOf(lock, counter, shares), lock, counter, ranks, entries).length()
return table.concat({'held', shown.token, digits(shown.age), digits(left), waiters, shown.mode, holders, shown.holder}, ' ')
