# RoCEv2 over IPv4, without VLAN tags.

const ETHERNET_HEADER_BYTES 14
const ETHERTYPE_IPV4 0x0800
const IP_VERSION_AND_LENGTH 0x45 "IPv4 with no options"
const IP_HEADER_BYTES 20
const IP_PROTOCOL_UDP 17
const ROCE_UDP_PORT 4791
const ROCE_SOURCE_PORT_BASE 0xc000 "The low 14 bits of the sender's QP number are added"
const PKEY_FULL_MEMBER 0x8000
const CONTROLLED_QKEY 0x80000000 "In a WQE, this bit stands for the QP's own Q_Key"
const GRH_BYTES 40 "What a UD receive starts with. The last 20 take the IP header; the others are left alone"
const ATOMIC_BYTES 8
const ICRC_BYTES 4
const MAX_PAYLOAD_BYTES 4096
const AETH_NO_CREDITS 0x1f

enum bth_service 8 "The top bits of an opcode"
  RC 0x00
  UC 0x20 "With the opcodes of sends and writes"
  UD 0x60 "With SEND_ONLY and SEND_ONLY_IMMEDIATE"

enum bth_opcode 8 "The opcodes that the engine speaks, as RC has them"
  SEND_FIRST 0x00
  SEND_MIDDLE 0x01
  SEND_LAST 0x02
  SEND_LAST_IMMEDIATE 0x03
  SEND_ONLY 0x04
  SEND_ONLY_IMMEDIATE 0x05
  WRITE_FIRST 0x06
  WRITE_MIDDLE 0x07
  WRITE_LAST 0x08
  WRITE_LAST_IMMEDIATE 0x09
  WRITE_ONLY 0x0a
  WRITE_ONLY_IMMEDIATE 0x0b
  READ_REQUEST 0x0c
  READ_RESPONSE_FIRST 0x0d
  READ_RESPONSE_MIDDLE 0x0e
  READ_RESPONSE_LAST 0x0f
  READ_RESPONSE_ONLY 0x10
  ACKNOWLEDGE 0x11
  ATOMIC_ACKNOWLEDGE 0x12
  COMPARE_SWAP 0x13
  FETCH_ADD 0x14
  SEND_LAST_INVALIDATE 0x16
  SEND_ONLY_INVALIDATE 0x17

enum aeth_kind 3 "Top bits of an AETH syndrome"
  ACK 0
  RNR 1
  NAK 3

enum nak_code 5 "Low bits of a NAK's syndrome"
  SEQUENCE 0
  INVALID_REQUEST 1
  REMOTE_ACCESS 2
  REMOTE_OP 3

layout roce_header 54 be "Ethernet, IPv4, UDP and base transport headers"
  destination_mac u48 at 0.0
  source_mac u48 at 6.0
  ethertype u16 at 12.0
  ip_version_and_length u8 at 14.0
  traffic_class u8 at 15.0
  ip_length u16 at 16.0
  dont_fragment bool at 20.6
  fragment u14 at 20.0 "The more-fragments bit and the offset"
  hop_limit u8 at 22.0
  ip_protocol u8 at 23.0
  ip_checksum u16 at 24.0
  source_ipv4 u32 at 26.0
  destination_ipv4 u32 at 30.0
  source_port u16 at 34.0
  destination_port u16 at 36.0
  udp_length u16 at 38.0
  opcode u8 at 42.0
  solicited bool at 43.7
  migrated bool at 43.6
  pad u2 at 43.4
  transport_version u4 at 43.0
  pkey u16 at 44.0
  qpn u24 at 47.0
  ack_request bool at 50.7
  psn u24 at 51.0

layout reth 16 be "RDMA extended transport header"
  address u64 at 0.0
  key u32 at 8.0
  length u32 at 12.0

layout aeth 4 be "ACK extended transport header"
  kind u3 at 0.5 "An aeth_kind"
  code u5 at 0.0 "Credits, an RNR timer or a nak_code"
  msn u24 at 1.0

layout immediate_header 4 be "Immediate data, or the key to invalidate"
  value u32 at 0.0

layout deth 8 be "Datagram extended transport header"
  qkey u32 at 0.0
  source_qpn u24 at 5.0

layout atomic_eth 28 be "Atomic extended transport header"
  address u64 at 0.0
  key u32 at 8.0
  swap_or_add u64 at 12.0
  compare u64 at 20.0

layout atomic_ack_eth 8 be "What follows the AETH of an atomic's answer"
  original u64 at 0.0

const GID_MAPS_IPV4 0xffff

layout gid 16 be "A GID, as the WQE of a UD send holds it. The engine takes those that map an IPv4 address"
  prefix u64 at 0.0 "0"
  mapping u32 at 8.0 "GID_MAPS_IPV4"
  peer_ipv4 u32 at 12.0
