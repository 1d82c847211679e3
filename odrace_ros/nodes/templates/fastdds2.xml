<?xml version="1.0" encoding="UTF-8"?>
<!-- Fast DDS 2 resends a lost message after a heartbeat. By default that takes 3 s, in which the lock-step stands still. -->
<profiles xmlns="http://www.eprosima.com">
  <data_writer profile_name="odrace" is_default_profile="true">
    <times>
      <heartbeatPeriod>
        <sec>0</sec>
        <nanosec>100000000</nanosec>
      </heartbeatPeriod>
    </times>
  </data_writer>
</profiles>
