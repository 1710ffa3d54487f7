-- The holders of a lock. Their modes are 'x' (exclusive), 's' (shared), the intentions 'ix' and 'is', and a
-- semaphore's permit. That is 'p' and the number of permits, so permits of different numbers conflict as other modes do.
-- Holders that are not exclusive expire one by one, so the sorted set `shares` scores each with its end in milliseconds,
-- and the lock ends with the last. 'is' has a negative score. Since no two other modes hold together, the holder
-- with the highest score then shows which modes may join.
local function holdersOf(lock, counter, shares)
  local holders = {}

  function holders.conflicts(one, other)
    return one == 'x' or other == 'x' or (one ~= other and one ~= 'is' and other ~= 'is')
  end

  -- The number of permits in a mode, or nil for any other. Its digits are spelled 'A' to 'J', since a mode has only letters.
  function holders.permitsIn(mode)
    if not mode or string.sub(mode, 1, 1) ~= 'p' then return nil end
    local permits = 0
    for at = 2, #mode do permits = permits * 10 + string.byte(mode, at) - string.byte('A') end
    return permits
  end

  local function dropExpired(now)
    local millis = digits(math.floor(now / 1000))
    for _, owner in ipairs(redis.call('ZRANGE', shares, '(-' .. millis, '(' .. millis, 'BYSCORE')) do
      redis.call('ZREM', shares, owner)
      onField('HDEL', lock, owner)
    end
  end

  -- The milliseconds for which the holders keep this mode out, -1 for ever, or false if they admit it.
  -- Unless either side is exclusive, a second result is the mode in which the lock is held.
  function holders.blockFor(mode, now)
    if mode ~= 'x' then
      dropExpired(now)
      local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')
      -- Scores outlive a lock that is deleted, so they count only beside their holder.
      local held = top[1] and onField('HGET', lock, top[1])
      local heldMode = held and string.match(held, '^%a+') or 'x'
      local permits = heldMode == mode and holders.permitsIn(mode)
      if permits then
        -- A permit is free once the lease that is N-th from the top has ended. That is also so if more than N are held.
        local ends = tonumber(redis.call('ZRANGE', shares, digits(-permits), digits(-permits), 'WITHSCORES')[2]) or 0
        return ends > 0 and math.ceil(ends - now / 1000), heldMode
      end
      if heldMode ~= 'x' then return holders.conflicts(mode, heldMode) and math.ceil(top[2] - now / 1000), heldMode end
    end
    local left = redis.call('PTTL', lock)
    return left ~= -2 and left
  end

  -- One live holder and its field, or nil. Where there may be many, their scores lead to one. The lowest is the 'is' that ends last.
  function holders.pickOne(now)
    local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')
    local owner = top[1] and (top[2] * 1000 >= now and top[1] or redis.call('ZRANGE', shares, '0', '0')[1])
    local held = owner and redis.call('HGET', lock, owner)
    if held then return owner, held end
    return unpack(redis.call('HGETALL', lock), 1, 2)
  end

  function holders.setEnd(owner, mode, millis)
    redis.call('ZADD', shares, digits(mode == 'is' and -millis or millis), owner)
  end

  function holders.add(owner, mode, token, now, process, ttl)
    if mode == 'x' then
      writeHolder(lock, owner, mode, token, now, process)
      return redis.call('PEXPIRE', lock, ttl)
    end
    if redis.call('EXISTS', lock) == 0 then redis.call('DEL', shares) end
    holders.setEnd(owner, mode, math.floor(now / 1000) + ttl)
    writeHolder(lock, owner, mode, token, now, process)
    redis.call('PEXPIRE', shares, keepFor(lock, ttl))
  end

  -- The expiry is written first, because Redis then lets the script finish even at its memory limit.
  local function prolong(owner, mode, ttl)
    local lockTtl = keepFor(lock, ttl)
    if mode == 'x' then return end
    redis.call('PEXPIRE', shares, lockTtl)
    -- Without their scores, the holders count as exclusive until the last has left.
    local ends = redis.call('ZSCORE', shares, owner)
    if ends then holders.setEnd(owner, mode, math.max(math.abs(ends), math.floor(micros() / 1000) + ttl)) end
  end

  -- Brings an owner's field, whose value is `held`, up to date. Answers with the token that it had.
  -- A late copy of an earlier request may carry a stronger mode than the stored one, and must not bring that back.
  function holders.amend(owner, held, mode, token, ttl)
    local was, stored, rest = string.match(held, '^(%a+) (%d+)(.*)')
    if was ~= 'x' and mode ~= 'is' then mode = was end
    if was == 'x' and mode ~= 'x' then
      local left = redis.call('PTTL', lock)
      redis.call('DEL', shares)
      holders.setEnd(owner, mode, math.ceil(micros() / 1000) + left)
    end
    prolong(owner, mode, ttl)
    local highest = tonumber(token) > tonumber(stored) and token or stored
    if mode ~= was or highest ~= stored then redis.call('HSET', lock, owner, mode .. ' ' .. highest .. rest) end
    return stored
  end

  function holders.endWithLast()
    local top = redis.call('ZRANGE', shares, '-1', '-1', 'WITHSCORES')[2]
    if not top then return end
    local ends = digits(math.max(tonumber(top), -redis.call('ZRANGE', shares, '0', '0', 'WITHSCORES')[2]))
    redis.call('PEXPIREAT', lock, ends)
    redis.call('PEXPIREAT', shares, ends)
  end

  -- Removes an owner's score, and ends the lock with the holders that are left. `hadField` says that the caller has just
  -- removed the owner's field. Answers whether the owner shared the lock.
  function holders.unshare(owner, hadField)
    if redis.call('ZREM', shares, owner) == 0 or not hadField then return false end
    dropExpired(micros())
    holders.endWithLast()
    return true
  end

  function holders.remove(owner)
    holders.unshare(owner, onField('HDEL', lock, owner) == 1)
  end

  -- An owner's field. A permit that has lost its score is no longer counted, so it is removed and must be asked for anew.
  function holders.find(owner)
    local held = redis.call('HGET', lock, owner)
    if not held or not holders.permitsIn(string.match(held, '^%a+')) or redis.call('ZSCORE', shares, owner) then return held end
    redis.call('HDEL', lock, owner)
    return false
  end

  function holders.raiseCounter(lastToken)
    if tonumber(lastToken) > (tonumber(redis.call('GET', counter)) or 0) then drawToken(counter, tonumber(lastToken), 0) end
  end

  return holders
end
