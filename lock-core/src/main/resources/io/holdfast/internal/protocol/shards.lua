-- Shows whether a server keeps all its keys in one place. Given one key, it writes that for two seconds. Given several, it removes
-- them and answers with how many it found. A proxy before several servers sends each script to the server of its first key.
if #KEYS > 1 then return tostring(redis.call('DEL', unpack(KEYS))) end
redis.call('SET', KEYS[1], '', 'PX', '2000')
return 'written'
