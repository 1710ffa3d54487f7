-- Answers '<time in microseconds> <run id> <eviction policy>', with '-' for what the server will not tell.
-- Without a memory limit nothing is evicted, whatever the policy.
local function info(section, field)
  local text = redis.pcall('INFO', section)
  return type(text) == 'string' and string.match(text, '\n' .. field .. ':(%S+)') or '-'
end
local time = redis.call('TIME')
local policy = info('memory', 'maxmemory') == '0' and 'noeviction' or info('memory', 'maxmemory_policy')
return string.format('%.0f %s %s', time[1] * 1000000 + time[2], info('server', 'run_id'), policy)
