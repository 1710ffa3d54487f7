-- Reads a counter, or writes it if a value is given. Returns the value found, or nothing if the token is too old.
local counter, token, value = KEYS[1], ARGV[1], ARGV[2]
if token ~= '0' then
  if tonumber(token) < tonumber(redis.call('HGET', counter, 'token') or '0') then return false end
  -- A read raises the bar too. Otherwise an old holder could write between its successor's read and write.
  redis.call('HSET', counter, 'token', token)
end
local found = tonumber(redis.call('HGET', counter, 'value') or '0')
if value then redis.call('HSET', counter, 'value', value) end
return found
