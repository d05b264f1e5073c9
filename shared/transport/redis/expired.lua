if version ~= expected then return lost() end
return redis.call('ZRANGEBYSCORE', expiries, '-inf', ARGV[3], 'LIMIT', 0, ARGV[4])
