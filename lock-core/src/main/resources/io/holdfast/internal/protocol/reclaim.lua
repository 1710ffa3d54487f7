-- Puts a running holder's entry back on a master that may have lost it. Safe to repeat. Answers 'held' if the entry was
-- there, 'restored' if it was written back, 'contested' if a later holder is in the way, or 'gone'.
-- `age` is in microseconds. `closed` says that the client last saw the epoch closed. Only then is anything written back.
--#include holders
local lock, counter, ranks, entries, shares, tombstone = unpack(KEYS, 1, 6)
local owner, lease, token, mode, lastToken, process, age, closed = unpack(ARGV, 2, 9)
local holders = holdersOf(lock, counter, shares)
local now, removedOthers = micros(), false

-- A conflicting holder with a lower token had left before this owner came, and is back only through an old copy of the
-- data. Any other may be a grant that its client is about to undo. Answers with the reason if the way stays blocked.
local function makeRoom()
  local fields, refusal = redis.pcall('HGETALL', lock), nil
  if fields.err then return 'gone' end
  for index = 1, #fields, 2 do
    local other = fields[index]
    local otherMode, otherToken = string.match(fields[index + 1], '^(%a+) (%d+) ')
    if not otherToken or not string.find(other, '^hf1:') then
      refusal = 'contested'
    elseif not holders.conflicts(mode, otherMode) then
      -- A holder without a score would lose its lease when this owner leaves.
      if not redis.call('ZSCORE', shares, other) then
        holders.setEnd(other, otherMode, math.floor(now / 1000) + redis.call('PTTL', lock))
      end
    elseif tonumber(otherToken) >= tonumber(token) then
      refusal = 'contested'
    else
      holders.remove(other)
      removedOthers = true
    end
  end
  return refusal
end

-- An old copy may also show this owner as waiting. Being a delete, this lets the script finish at the memory limit.
redis.call('ZREM', ranks, owner)
redis.call('HDEL', entries, owner)
local held, answer = onField('HGET', lock, owner), 'held'
local stored = held and tonumber(string.match(held, '%d+'))
-- A token that the owner does not know, or none, comes from an offer to that old place in the queue.
if held and stored > 0 and stored <= tonumber(lastToken) then
  -- An old copy may be from before the owner named its thread.
  local start, rest = string.match(held, '^(%S+ %d+ %d+ )(.*)')
  if #process > #rest then
    held = start .. process
    redis.call('HSET', lock, owner, held)
  end
  holders.amend(owner, held, mode, token, lease)
else
  if closed ~= '1' or redis.call('EXISTS', tombstone) == 1 then return 'gone' end
  if held then holders.remove(owner) end
  -- A permit comes back even past the count, since nothing shows which of the others have left. It removes none of them.
  local blocked, heldMode = holders.blockFor(mode, now)
  local refusal = blocked and heldMode ~= mode and makeRoom()
  if refusal then return refusal, removedOthers end
  holders.add(owner, mode, token, now, process, lease)
  writeHolder(lock, owner, mode, token, now - age, process)
  answer = 'restored'
end
holders.raiseCounter(lastToken)
return answer, removedOthers
