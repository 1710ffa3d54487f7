-- A late copy of an earlier, shorter request must not cut the lease. It writes either way, or WAIT would confirm nothing.
local function outlast(mode, ttl)
  local left = redis.call('PTTL', lock)
  if left > tonumber(ttl) then ttl = digits(left) end
  redis.call('PEXPIRE', lock, ttl)
  if mode ~= 'x' then redis.call('PEXPIRE', shares, ttl) end
end
