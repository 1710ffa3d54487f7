-- Removes the holder that has this token, and serves whoever is next. Answers 'held' or 'gone'.
--#include waiters
--#include holders
--#include queue
local lock, counter, ranks, entries, shares = unpack(KEYS, 1, 5)
local token = ARGV[2]
local fields = redis.call('HGETALL', lock)
for index = 1, #fields, 2 do
  if string.find(fields[index], '^hf1:') and string.match(fields[index + 1], '^%a+ (%d+) ') == token then
    local holders, removedOthers = holdersOf(lock, counter, shares), true
    holders.remove(fields[index])
    queueOf(holders, lock, counter, ranks, entries).serveNext(micros())
    return 'held', removedOthers
  end
end
return 'gone'
