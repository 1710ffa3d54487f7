-- Keeps a copy of each holder where a volatile-* policy cannot evict it, in a key without an expiry. `backups` is a sorted
-- set for the whole slot, ordered by text: '<lock key> 0xFF 0xFF <owner> <lease's end in ms> <the owner's entry>'.
-- On such a server the client wraps each script about a lock in this function, and adds `backups` to its keys. The script runs
-- between a repair of the lock from the copies and an update of the copies from the lock. Its second result says whether it
-- has removed a holder that its arguments do not name.
local function withBackups(script)
  local backups = table.remove(KEYS)
  local lock, counter = KEYS[1], KEYS[2]
  -- A renewal has fewer keys than other scripts.
  local scores = KEYS[5] or KEYS[2]
  local stem = lock .. '\255\255'
  local now = math.floor(micros() / 1000)

  local function find(start, limit)
    return redis.call('ZRANGE', backups, '[' .. start, '(' .. start .. '\255', 'BYLEX', 'LIMIT', '0', limit)
  end

  local function read(copy)
    local owner, ends, entry = string.match(copy, '\255\255(%S+) (%d+) (.*)')
    return owner, tonumber(ends), entry
  end

  local function keepUntil(key, ends)
    if redis.call('PTTL', key) < ends - now then redis.call('PEXPIRE', key, digits(ends - now)) end
  end

  local function isMissing(copy)
    local owner, _, entry = read(copy)
    return not onField('HGET', lock, owner) or (scores and not string.find(entry, '^x ') and not redis.call('ZSCORE', scores, owner))
  end

  local function restore(copy)
    local owner, ends, entry = read(copy)
    if ends <= now then return redis.call('ZREM', backups, copy) end
    -- A key of another type may have replaced the lock.
    if type(redis.pcall('HSET', lock, owner, entry)) == 'table' then return end
    keepUntil(lock, ends)
    local mode = string.match(entry, '^%a+')
    if scores and mode ~= 'x' then
      redis.call('ZADD', scores, digits(mode == 'is' and -ends or ends), owner)
      keepUntil(scores, ends)
    end
  end

  local function update(owner)
    local old = find(stem .. owner .. ' ', '1')[1]
    if old then redis.call('ZREM', backups, old) end
    local entry = onField('HGET', lock, owner)
    if not entry then return end
    local scored = scores and redis.call('ZSCORE', scores, owner)
    local ends = scored and math.abs(scored) or math.floor(micros() / 1000) + redis.call('PTTL', lock)
    redis.call('ZADD', backups, '0', stem .. owner .. ' ' .. digits(ends) .. ' ' .. entry)
  end

  -- Dead holders leave their copies behind. Each request adds at most one, and looks at up to three for such leftovers.
  local function sweep()
    local count = redis.call('ZCARD', backups)
    if count == 0 then return end
    local at = micros() % count
    for _, copy in ipairs(redis.call('ZRANGE', backups, digits(at), digits(at + 2))) do
      if select(2, read(copy)) <= now then redis.call('ZREM', backups, copy) end
    end
  end

  -- After a delete, Redis lets the script finish even at its memory limit.
  redis.call('ZREM', backups, '')
  -- A key is evicted whole, so one holder shows whether any is missing.
  local first = find(stem, '1')[1]
  if first and isMissing(first) then
    for _, copy in ipairs(find(stem, '-1')) do restore(copy) end
  end

  local answer, removedOthers = script()

  if removedOthers then
    for _, copy in ipairs(find(stem, '-1')) do update((read(copy))) end
  end
  -- These are the owners that a script can name. A waiter that is offered the lock gets its copy by asking again.
  if ARGV[2] then update(ARGV[2]) end
  if ARGV[1] == 'relay' then update(ARGV[11]) end
  sweep()
  -- Tokens could fall if the counter were evicted, so it loses its expiry. A renewal is not given that key.
  if KEYS[5] and redis.call('PTTL', counter) > 0 then redis.call('SET', counter, redis.call('GET', counter)) end
  return answer
end
