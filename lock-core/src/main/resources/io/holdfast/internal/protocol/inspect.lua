-- Answers 'free', or 'held <token> <age in microseconds> <ms left, or -1> <waiters> <holder>'.
local fields = redis.call('HGETALL', lock)
if #fields == 0 then return 'free' end
local token, since, holder = string.match(fields[2], '^%a+ (%d+) (%d+) (.*)')
local age = 0
if token and string.find(fields[1], '^hf1:') then
  age = math.max(0, micros() - since)
else
  token, holder = '0', fields[1]
end
local left, waiters = redis.call('PTTL', lock), redis.call('ZCARD', queue)
return table.concat({'held', token, digits(age), digits(left), waiters, holder}, ' ')
