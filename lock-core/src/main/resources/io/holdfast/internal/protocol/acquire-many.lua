-- The simple case of acquire.lua, for several plain locks at once. Safe to repeat. Answers for each lock as that script does,
-- or with false if it has left the lock alone, since somebody holds or awaits it or its counter cannot be written.
-- Each lock has four keys: itself, its counter, its queue and its owner's tombstone. The owners follow the shared arguments.
local lease, spare, process = ARGV[2], tonumber(ARGV[3]), ARGV[4]
local now = micros()
local clock, lastSpare = digits(now), digits(now + spare)
local granted, field = 'granted ' .. clock, 'x ' .. clock .. ' ' .. clock .. ' ' .. process
local call, keys, answers = redis.call, KEYS, {}

local function take(lock, counter, owner)
  -- This is drawToken, with the numbers spelled once for all the locks.
  local stored = redis.pcall('SET', counter, lastSpare, 'PX', COUNTER_TTL, 'GET')
  if type(stored) == 'table' then return false end
  local last, answer = tonumber(stored) or 0, granted
  if last < now then
    call('HSET', lock, owner, field)
  else
    call('SET', counter, digits(last + 1 + spare), 'PX', COUNTER_TTL)
    writeHolder(lock, owner, 'x', digits(last + 1), now, process)
    answer = 'granted ' .. digits(last + 1)
  end
  call('PEXPIRE', lock, lease)
  return answer
end

for index = 1, #keys / 4 do
  local at = 4 * index - 3
  answers[index] = call('EXISTS', keys[at], keys[at + 2], keys[at + 3]) == 0 and take(keys[at], keys[at + 1], ARGV[4 + index])
end
return answers
