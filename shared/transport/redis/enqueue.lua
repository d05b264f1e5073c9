-- Queues one part of the next snapshot. Nothing reads it before the commit.
return change(function()
  redis.call('RPUSH', queue, ARGV[3])
end)
