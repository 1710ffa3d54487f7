-- Sets the end of a lock whose holder has left before its minimum hold is over. Answers 'held' or 'gone'.
-- It is the only script that can shorten a lease. A late copy can only keep the lock longer, so it is safe to repeat.
--#include holders
local lock, shares = KEYS[1], KEYS[2]
local owner, rest = ARGV[2], ARGV[3]

local held = onField('HGET', lock, owner)
if not held then return 'gone' end

local mode = string.match(held, '^%a+')
if mode == 'x' then
  redis.call('PEXPIRE', lock, rest)
elseif shares and redis.call('ZSCORE', shares, owner) then
  local holders = holdersOf(lock, nil, shares)
  -- The expiry is written first, because Redis then lets the script finish even at its memory limit.
  keepFor(lock, rest)
  holders.setEnd(owner, mode, math.floor(micros() / 1000) + rest)
  holders.endWithLast()
end
return 'held'
