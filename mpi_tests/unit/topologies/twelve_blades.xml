<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE topology SYSTEM "hwloc2.dtd">
<topology version="2.0">
 <object type="Machine" os_index="0" cpuset="0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff" complete_cpuset="0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff" allowed_cpuset="0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff,0xffffffff" nodeset="0x00ffffff" complete_nodeset="0x00ffffff" allowed_nodeset="0x00ffffff">
  <object type="Group" cpuset="0x0000ffff,,,,,,0x0000ffff" complete_cpuset="0x0000ffff,,,,,,0x0000ffff" nodeset="0x00000003" complete_nodeset="0x00000003" kind="1" subkind="0">
   <object type="Package" os_index="0" cpuset="0x000000ff,,,,,,0x000000ff" complete_cpuset="0x000000ff,,,,,,0x000000ff" nodeset="0x00000001" complete_nodeset="0x00000001">
    <object type="NUMANode" os_index="0" cpuset="0x000000ff,,,,,,0x000000ff" complete_cpuset="0x000000ff,,,,,,0x000000ff" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PCIDev" pci_busid="0000:01:00.0" pci_type="0200 [8086:1521] [00ff:0000] 01"/>
    <object type="PCIDev" pci_busid="0000:01:00.1" pci_type="0200 [8086:1521] [00ff:0000] 01"/>
    <object type="PU" os_index="0" cpuset="0x00000001" complete_cpuset="0x00000001" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="1" cpuset="0x00000002" complete_cpuset="0x00000002" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="2" cpuset="0x00000004" complete_cpuset="0x00000004" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="3" cpuset="0x00000008" complete_cpuset="0x00000008" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="4" cpuset="0x00000010" complete_cpuset="0x00000010" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="5" cpuset="0x00000020" complete_cpuset="0x00000020" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="6" cpuset="0x00000040" complete_cpuset="0x00000040" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="7" cpuset="0x00000080" complete_cpuset="0x00000080" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="192" cpuset="0x00000001,,,,,,0x0" complete_cpuset="0x00000001,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="193" cpuset="0x00000002,,,,,,0x0" complete_cpuset="0x00000002,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="194" cpuset="0x00000004,,,,,,0x0" complete_cpuset="0x00000004,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="195" cpuset="0x00000008,,,,,,0x0" complete_cpuset="0x00000008,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="196" cpuset="0x00000010,,,,,,0x0" complete_cpuset="0x00000010,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="197" cpuset="0x00000020,,,,,,0x0" complete_cpuset="0x00000020,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="198" cpuset="0x00000040,,,,,,0x0" complete_cpuset="0x00000040,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
    <object type="PU" os_index="199" cpuset="0x00000080,,,,,,0x0" complete_cpuset="0x00000080,,,,,,0x0" nodeset="0x00000001" complete_nodeset="0x00000001"/>
   </object>
   <object type="Package" os_index="1" cpuset="0x0000ff00,,,,,,0x0000ff00" complete_cpuset="0x0000ff00,,,,,,0x0000ff00" nodeset="0x00000002" complete_nodeset="0x00000002">
    <object type="NUMANode" os_index="1" cpuset="0x0000ff00,,,,,,0x0000ff00" complete_cpuset="0x0000ff00,,,,,,0x0000ff00" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="8" cpuset="0x00000100" complete_cpuset="0x00000100" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="9" cpuset="0x00000200" complete_cpuset="0x00000200" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="10" cpuset="0x00000400" complete_cpuset="0x00000400" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="11" cpuset="0x00000800" complete_cpuset="0x00000800" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="12" cpuset="0x00001000" complete_cpuset="0x00001000" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="13" cpuset="0x00002000" complete_cpuset="0x00002000" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="14" cpuset="0x00004000" complete_cpuset="0x00004000" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="15" cpuset="0x00008000" complete_cpuset="0x00008000" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="200" cpuset="0x00000100,,,,,,0x0" complete_cpuset="0x00000100,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="201" cpuset="0x00000200,,,,,,0x0" complete_cpuset="0x00000200,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="202" cpuset="0x00000400,,,,,,0x0" complete_cpuset="0x00000400,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="203" cpuset="0x00000800,,,,,,0x0" complete_cpuset="0x00000800,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="204" cpuset="0x00001000,,,,,,0x0" complete_cpuset="0x00001000,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="205" cpuset="0x00002000,,,,,,0x0" complete_cpuset="0x00002000,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="206" cpuset="0x00004000,,,,,,0x0" complete_cpuset="0x00004000,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
    <object type="PU" os_index="207" cpuset="0x00008000,,,,,,0x0" complete_cpuset="0x00008000,,,,,,0x0" nodeset="0x00000002" complete_nodeset="0x00000002"/>
   </object>
  </object>
  <object type="Group" cpuset="0xffff0000,,,,,,0xffff0000" complete_cpuset="0xffff0000,,,,,,0xffff0000" nodeset="0x0000000c" complete_nodeset="0x0000000c" kind="1" subkind="0">
   <object type="Package" os_index="2" cpuset="0x00ff0000,,,,,,0x00ff0000" complete_cpuset="0x00ff0000,,,,,,0x00ff0000" nodeset="0x00000004" complete_nodeset="0x00000004">
    <object type="NUMANode" os_index="2" cpuset="0x00ff0000,,,,,,0x00ff0000" complete_cpuset="0x00ff0000,,,,,,0x00ff0000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="16" cpuset="0x00010000" complete_cpuset="0x00010000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="17" cpuset="0x00020000" complete_cpuset="0x00020000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="18" cpuset="0x00040000" complete_cpuset="0x00040000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="19" cpuset="0x00080000" complete_cpuset="0x00080000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="20" cpuset="0x00100000" complete_cpuset="0x00100000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="21" cpuset="0x00200000" complete_cpuset="0x00200000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="22" cpuset="0x00400000" complete_cpuset="0x00400000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="23" cpuset="0x00800000" complete_cpuset="0x00800000" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="208" cpuset="0x00010000,,,,,,0x0" complete_cpuset="0x00010000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="209" cpuset="0x00020000,,,,,,0x0" complete_cpuset="0x00020000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="210" cpuset="0x00040000,,,,,,0x0" complete_cpuset="0x00040000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="211" cpuset="0x00080000,,,,,,0x0" complete_cpuset="0x00080000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="212" cpuset="0x00100000,,,,,,0x0" complete_cpuset="0x00100000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="213" cpuset="0x00200000,,,,,,0x0" complete_cpuset="0x00200000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="214" cpuset="0x00400000,,,,,,0x0" complete_cpuset="0x00400000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
    <object type="PU" os_index="215" cpuset="0x00800000,,,,,,0x0" complete_cpuset="0x00800000,,,,,,0x0" nodeset="0x00000004" complete_nodeset="0x00000004"/>
   </object>
   <object type="Package" os_index="3" cpuset="0xff000000,,,,,,0xff000000" complete_cpuset="0xff000000,,,,,,0xff000000" nodeset="0x00000008" complete_nodeset="0x00000008">
    <object type="NUMANode" os_index="3" cpuset="0xff000000,,,,,,0xff000000" complete_cpuset="0xff000000,,,,,,0xff000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="24" cpuset="0x01000000" complete_cpuset="0x01000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="25" cpuset="0x02000000" complete_cpuset="0x02000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="26" cpuset="0x04000000" complete_cpuset="0x04000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="27" cpuset="0x08000000" complete_cpuset="0x08000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="28" cpuset="0x10000000" complete_cpuset="0x10000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="29" cpuset="0x20000000" complete_cpuset="0x20000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="30" cpuset="0x40000000" complete_cpuset="0x40000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="31" cpuset="0x80000000" complete_cpuset="0x80000000" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="216" cpuset="0x01000000,,,,,,0x0" complete_cpuset="0x01000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="217" cpuset="0x02000000,,,,,,0x0" complete_cpuset="0x02000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="218" cpuset="0x04000000,,,,,,0x0" complete_cpuset="0x04000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="219" cpuset="0x08000000,,,,,,0x0" complete_cpuset="0x08000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="220" cpuset="0x10000000,,,,,,0x0" complete_cpuset="0x10000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="221" cpuset="0x20000000,,,,,,0x0" complete_cpuset="0x20000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="222" cpuset="0x40000000,,,,,,0x0" complete_cpuset="0x40000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
    <object type="PU" os_index="223" cpuset="0x80000000,,,,,,0x0" complete_cpuset="0x80000000,,,,,,0x0" nodeset="0x00000008" complete_nodeset="0x00000008"/>
   </object>
  </object>
  <object type="Group" cpuset="0x0000ffff,,,,,,0x0000ffff,0x0" complete_cpuset="0x0000ffff,,,,,,0x0000ffff,0x0" nodeset="0x00000030" complete_nodeset="0x00000030" kind="1" subkind="0">
   <object type="Package" os_index="4" cpuset="0x000000ff,,,,,,0x000000ff,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,0x0" nodeset="0x00000010" complete_nodeset="0x00000010">
    <object type="NUMANode" os_index="4" cpuset="0x000000ff,,,,,,0x000000ff,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PCIDev" pci_busid="0002:03:00.0" pci_type="0200 [14e4:1639] [00a9:0027] 20"/>
    <object type="PCIDev" pci_busid="0002:03:00.1" pci_type="0200 [14e4:1639] [00a9:0027] 20"/>
    <object type="PCIDev" pci_busid="0002:04:00.0" pci_type="0200 [14e4:1639] [00a9:0027] 20"/>
    <object type="PCIDev" pci_busid="0002:04:00.1" pci_type="0200 [14e4:1639] [00a9:0027] 20"/>
    <object type="PU" os_index="32" cpuset="0x00000001,0x0" complete_cpuset="0x00000001,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="33" cpuset="0x00000002,0x0" complete_cpuset="0x00000002,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="34" cpuset="0x00000004,0x0" complete_cpuset="0x00000004,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="35" cpuset="0x00000008,0x0" complete_cpuset="0x00000008,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="36" cpuset="0x00000010,0x0" complete_cpuset="0x00000010,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="37" cpuset="0x00000020,0x0" complete_cpuset="0x00000020,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="38" cpuset="0x00000040,0x0" complete_cpuset="0x00000040,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="39" cpuset="0x00000080,0x0" complete_cpuset="0x00000080,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="224" cpuset="0x00000001,,,,,,,0x0" complete_cpuset="0x00000001,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="225" cpuset="0x00000002,,,,,,,0x0" complete_cpuset="0x00000002,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="226" cpuset="0x00000004,,,,,,,0x0" complete_cpuset="0x00000004,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="227" cpuset="0x00000008,,,,,,,0x0" complete_cpuset="0x00000008,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="228" cpuset="0x00000010,,,,,,,0x0" complete_cpuset="0x00000010,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="229" cpuset="0x00000020,,,,,,,0x0" complete_cpuset="0x00000020,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="230" cpuset="0x00000040,,,,,,,0x0" complete_cpuset="0x00000040,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
    <object type="PU" os_index="231" cpuset="0x00000080,,,,,,,0x0" complete_cpuset="0x00000080,,,,,,,0x0" nodeset="0x00000010" complete_nodeset="0x00000010"/>
   </object>
   <object type="Package" os_index="5" cpuset="0x0000ff00,,,,,,0x0000ff00,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,0x0" nodeset="0x00000020" complete_nodeset="0x00000020">
    <object type="NUMANode" os_index="5" cpuset="0x0000ff00,,,,,,0x0000ff00,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="40" cpuset="0x00000100,0x0" complete_cpuset="0x00000100,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="41" cpuset="0x00000200,0x0" complete_cpuset="0x00000200,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="42" cpuset="0x00000400,0x0" complete_cpuset="0x00000400,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="43" cpuset="0x00000800,0x0" complete_cpuset="0x00000800,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="44" cpuset="0x00001000,0x0" complete_cpuset="0x00001000,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="45" cpuset="0x00002000,0x0" complete_cpuset="0x00002000,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="46" cpuset="0x00004000,0x0" complete_cpuset="0x00004000,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="47" cpuset="0x00008000,0x0" complete_cpuset="0x00008000,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="232" cpuset="0x00000100,,,,,,,0x0" complete_cpuset="0x00000100,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="233" cpuset="0x00000200,,,,,,,0x0" complete_cpuset="0x00000200,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="234" cpuset="0x00000400,,,,,,,0x0" complete_cpuset="0x00000400,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="235" cpuset="0x00000800,,,,,,,0x0" complete_cpuset="0x00000800,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="236" cpuset="0x00001000,,,,,,,0x0" complete_cpuset="0x00001000,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="237" cpuset="0x00002000,,,,,,,0x0" complete_cpuset="0x00002000,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="238" cpuset="0x00004000,,,,,,,0x0" complete_cpuset="0x00004000,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
    <object type="PU" os_index="239" cpuset="0x00008000,,,,,,,0x0" complete_cpuset="0x00008000,,,,,,,0x0" nodeset="0x00000020" complete_nodeset="0x00000020"/>
   </object>
  </object>
  <object type="Group" cpuset="0xffff0000,,,,,,0xffff0000,0x0" complete_cpuset="0xffff0000,,,,,,0xffff0000,0x0" nodeset="0x000000c0" complete_nodeset="0x000000c0" kind="1" subkind="0">
   <object type="Package" os_index="6" cpuset="0x00ff0000,,,,,,0x00ff0000,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040">
    <object type="NUMANode" os_index="6" cpuset="0x00ff0000,,,,,,0x00ff0000,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PCIDev" pci_busid="0003:01:00.0" pci_type="0280 [15b3:1003] [00b3:0051] 00"/>
    <object type="PU" os_index="48" cpuset="0x00010000,0x0" complete_cpuset="0x00010000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="49" cpuset="0x00020000,0x0" complete_cpuset="0x00020000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="50" cpuset="0x00040000,0x0" complete_cpuset="0x00040000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="51" cpuset="0x00080000,0x0" complete_cpuset="0x00080000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="52" cpuset="0x00100000,0x0" complete_cpuset="0x00100000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="53" cpuset="0x00200000,0x0" complete_cpuset="0x00200000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="54" cpuset="0x00400000,0x0" complete_cpuset="0x00400000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="55" cpuset="0x00800000,0x0" complete_cpuset="0x00800000,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="240" cpuset="0x00010000,,,,,,,0x0" complete_cpuset="0x00010000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="241" cpuset="0x00020000,,,,,,,0x0" complete_cpuset="0x00020000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="242" cpuset="0x00040000,,,,,,,0x0" complete_cpuset="0x00040000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="243" cpuset="0x00080000,,,,,,,0x0" complete_cpuset="0x00080000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="244" cpuset="0x00100000,,,,,,,0x0" complete_cpuset="0x00100000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="245" cpuset="0x00200000,,,,,,,0x0" complete_cpuset="0x00200000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="246" cpuset="0x00400000,,,,,,,0x0" complete_cpuset="0x00400000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
    <object type="PU" os_index="247" cpuset="0x00800000,,,,,,,0x0" complete_cpuset="0x00800000,,,,,,,0x0" nodeset="0x00000040" complete_nodeset="0x00000040"/>
   </object>
   <object type="Package" os_index="7" cpuset="0xff000000,,,,,,0xff000000,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080">
    <object type="NUMANode" os_index="7" cpuset="0xff000000,,,,,,0xff000000,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="56" cpuset="0x01000000,0x0" complete_cpuset="0x01000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="57" cpuset="0x02000000,0x0" complete_cpuset="0x02000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="58" cpuset="0x04000000,0x0" complete_cpuset="0x04000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="59" cpuset="0x08000000,0x0" complete_cpuset="0x08000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="60" cpuset="0x10000000,0x0" complete_cpuset="0x10000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="61" cpuset="0x20000000,0x0" complete_cpuset="0x20000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="62" cpuset="0x40000000,0x0" complete_cpuset="0x40000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="63" cpuset="0x80000000,0x0" complete_cpuset="0x80000000,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="248" cpuset="0x01000000,,,,,,,0x0" complete_cpuset="0x01000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="249" cpuset="0x02000000,,,,,,,0x0" complete_cpuset="0x02000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="250" cpuset="0x04000000,,,,,,,0x0" complete_cpuset="0x04000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="251" cpuset="0x08000000,,,,,,,0x0" complete_cpuset="0x08000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="252" cpuset="0x10000000,,,,,,,0x0" complete_cpuset="0x10000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="253" cpuset="0x20000000,,,,,,,0x0" complete_cpuset="0x20000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="254" cpuset="0x40000000,,,,,,,0x0" complete_cpuset="0x40000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
    <object type="PU" os_index="255" cpuset="0x80000000,,,,,,,0x0" complete_cpuset="0x80000000,,,,,,,0x0" nodeset="0x00000080" complete_nodeset="0x00000080"/>
   </object>
  </object>
  <object type="Group" cpuset="0x0000ffff,,,,,,0x0000ffff,,0x0" complete_cpuset="0x0000ffff,,,,,,0x0000ffff,,0x0" nodeset="0x00000300" complete_nodeset="0x00000300" kind="1" subkind="0">
   <object type="Package" os_index="8" cpuset="0x000000ff,,,,,,0x000000ff,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100">
    <object type="NUMANode" os_index="8" cpuset="0x000000ff,,,,,,0x000000ff,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="64" cpuset="0x00000001,,0x0" complete_cpuset="0x00000001,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="65" cpuset="0x00000002,,0x0" complete_cpuset="0x00000002,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="66" cpuset="0x00000004,,0x0" complete_cpuset="0x00000004,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="67" cpuset="0x00000008,,0x0" complete_cpuset="0x00000008,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="68" cpuset="0x00000010,,0x0" complete_cpuset="0x00000010,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="69" cpuset="0x00000020,,0x0" complete_cpuset="0x00000020,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="70" cpuset="0x00000040,,0x0" complete_cpuset="0x00000040,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="71" cpuset="0x00000080,,0x0" complete_cpuset="0x00000080,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="256" cpuset="0x00000001,,,,,,,,0x0" complete_cpuset="0x00000001,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="257" cpuset="0x00000002,,,,,,,,0x0" complete_cpuset="0x00000002,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="258" cpuset="0x00000004,,,,,,,,0x0" complete_cpuset="0x00000004,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="259" cpuset="0x00000008,,,,,,,,0x0" complete_cpuset="0x00000008,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="260" cpuset="0x00000010,,,,,,,,0x0" complete_cpuset="0x00000010,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="261" cpuset="0x00000020,,,,,,,,0x0" complete_cpuset="0x00000020,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="262" cpuset="0x00000040,,,,,,,,0x0" complete_cpuset="0x00000040,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
    <object type="PU" os_index="263" cpuset="0x00000080,,,,,,,,0x0" complete_cpuset="0x00000080,,,,,,,,0x0" nodeset="0x00000100" complete_nodeset="0x00000100"/>
   </object>
   <object type="Package" os_index="9" cpuset="0x0000ff00,,,,,,0x0000ff00,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200">
    <object type="NUMANode" os_index="9" cpuset="0x0000ff00,,,,,,0x0000ff00,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="72" cpuset="0x00000100,,0x0" complete_cpuset="0x00000100,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="73" cpuset="0x00000200,,0x0" complete_cpuset="0x00000200,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="74" cpuset="0x00000400,,0x0" complete_cpuset="0x00000400,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="75" cpuset="0x00000800,,0x0" complete_cpuset="0x00000800,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="76" cpuset="0x00001000,,0x0" complete_cpuset="0x00001000,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="77" cpuset="0x00002000,,0x0" complete_cpuset="0x00002000,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="78" cpuset="0x00004000,,0x0" complete_cpuset="0x00004000,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="79" cpuset="0x00008000,,0x0" complete_cpuset="0x00008000,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="264" cpuset="0x00000100,,,,,,,,0x0" complete_cpuset="0x00000100,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="265" cpuset="0x00000200,,,,,,,,0x0" complete_cpuset="0x00000200,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="266" cpuset="0x00000400,,,,,,,,0x0" complete_cpuset="0x00000400,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="267" cpuset="0x00000800,,,,,,,,0x0" complete_cpuset="0x00000800,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="268" cpuset="0x00001000,,,,,,,,0x0" complete_cpuset="0x00001000,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="269" cpuset="0x00002000,,,,,,,,0x0" complete_cpuset="0x00002000,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="270" cpuset="0x00004000,,,,,,,,0x0" complete_cpuset="0x00004000,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
    <object type="PU" os_index="271" cpuset="0x00008000,,,,,,,,0x0" complete_cpuset="0x00008000,,,,,,,,0x0" nodeset="0x00000200" complete_nodeset="0x00000200"/>
   </object>
  </object>
  <object type="Group" cpuset="0xffff0000,,,,,,0xffff0000,,0x0" complete_cpuset="0xffff0000,,,,,,0xffff0000,,0x0" nodeset="0x00000c00" complete_nodeset="0x00000c00" kind="1" subkind="0">
   <object type="Package" os_index="10" cpuset="0x00ff0000,,,,,,0x00ff0000,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400">
    <object type="NUMANode" os_index="10" cpuset="0x00ff0000,,,,,,0x00ff0000,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="80" cpuset="0x00010000,,0x0" complete_cpuset="0x00010000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="81" cpuset="0x00020000,,0x0" complete_cpuset="0x00020000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="82" cpuset="0x00040000,,0x0" complete_cpuset="0x00040000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="83" cpuset="0x00080000,,0x0" complete_cpuset="0x00080000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="84" cpuset="0x00100000,,0x0" complete_cpuset="0x00100000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="85" cpuset="0x00200000,,0x0" complete_cpuset="0x00200000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="86" cpuset="0x00400000,,0x0" complete_cpuset="0x00400000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="87" cpuset="0x00800000,,0x0" complete_cpuset="0x00800000,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="272" cpuset="0x00010000,,,,,,,,0x0" complete_cpuset="0x00010000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="273" cpuset="0x00020000,,,,,,,,0x0" complete_cpuset="0x00020000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="274" cpuset="0x00040000,,,,,,,,0x0" complete_cpuset="0x00040000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="275" cpuset="0x00080000,,,,,,,,0x0" complete_cpuset="0x00080000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="276" cpuset="0x00100000,,,,,,,,0x0" complete_cpuset="0x00100000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="277" cpuset="0x00200000,,,,,,,,0x0" complete_cpuset="0x00200000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="278" cpuset="0x00400000,,,,,,,,0x0" complete_cpuset="0x00400000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
    <object type="PU" os_index="279" cpuset="0x00800000,,,,,,,,0x0" complete_cpuset="0x00800000,,,,,,,,0x0" nodeset="0x00000400" complete_nodeset="0x00000400"/>
   </object>
   <object type="Package" os_index="11" cpuset="0xff000000,,,,,,0xff000000,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800">
    <object type="NUMANode" os_index="11" cpuset="0xff000000,,,,,,0xff000000,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="88" cpuset="0x01000000,,0x0" complete_cpuset="0x01000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="89" cpuset="0x02000000,,0x0" complete_cpuset="0x02000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="90" cpuset="0x04000000,,0x0" complete_cpuset="0x04000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="91" cpuset="0x08000000,,0x0" complete_cpuset="0x08000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="92" cpuset="0x10000000,,0x0" complete_cpuset="0x10000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="93" cpuset="0x20000000,,0x0" complete_cpuset="0x20000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="94" cpuset="0x40000000,,0x0" complete_cpuset="0x40000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="95" cpuset="0x80000000,,0x0" complete_cpuset="0x80000000,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="280" cpuset="0x01000000,,,,,,,,0x0" complete_cpuset="0x01000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="281" cpuset="0x02000000,,,,,,,,0x0" complete_cpuset="0x02000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="282" cpuset="0x04000000,,,,,,,,0x0" complete_cpuset="0x04000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="283" cpuset="0x08000000,,,,,,,,0x0" complete_cpuset="0x08000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="284" cpuset="0x10000000,,,,,,,,0x0" complete_cpuset="0x10000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="285" cpuset="0x20000000,,,,,,,,0x0" complete_cpuset="0x20000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="286" cpuset="0x40000000,,,,,,,,0x0" complete_cpuset="0x40000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
    <object type="PU" os_index="287" cpuset="0x80000000,,,,,,,,0x0" complete_cpuset="0x80000000,,,,,,,,0x0" nodeset="0x00000800" complete_nodeset="0x00000800"/>
   </object>
  </object>
  <object type="Group" cpuset="0x0000ffff,,,,,,0x0000ffff,,,0x0" complete_cpuset="0x0000ffff,,,,,,0x0000ffff,,,0x0" nodeset="0x00003000" complete_nodeset="0x00003000" kind="1" subkind="0">
   <object type="Package" os_index="12" cpuset="0x000000ff,,,,,,0x000000ff,,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000">
    <object type="NUMANode" os_index="12" cpuset="0x000000ff,,,,,,0x000000ff,,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="96" cpuset="0x00000001,,,0x0" complete_cpuset="0x00000001,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="97" cpuset="0x00000002,,,0x0" complete_cpuset="0x00000002,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="98" cpuset="0x00000004,,,0x0" complete_cpuset="0x00000004,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="99" cpuset="0x00000008,,,0x0" complete_cpuset="0x00000008,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="100" cpuset="0x00000010,,,0x0" complete_cpuset="0x00000010,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="101" cpuset="0x00000020,,,0x0" complete_cpuset="0x00000020,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="102" cpuset="0x00000040,,,0x0" complete_cpuset="0x00000040,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="103" cpuset="0x00000080,,,0x0" complete_cpuset="0x00000080,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="288" cpuset="0x00000001,,,,,,,,,0x0" complete_cpuset="0x00000001,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="289" cpuset="0x00000002,,,,,,,,,0x0" complete_cpuset="0x00000002,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="290" cpuset="0x00000004,,,,,,,,,0x0" complete_cpuset="0x00000004,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="291" cpuset="0x00000008,,,,,,,,,0x0" complete_cpuset="0x00000008,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="292" cpuset="0x00000010,,,,,,,,,0x0" complete_cpuset="0x00000010,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="293" cpuset="0x00000020,,,,,,,,,0x0" complete_cpuset="0x00000020,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="294" cpuset="0x00000040,,,,,,,,,0x0" complete_cpuset="0x00000040,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
    <object type="PU" os_index="295" cpuset="0x00000080,,,,,,,,,0x0" complete_cpuset="0x00000080,,,,,,,,,0x0" nodeset="0x00001000" complete_nodeset="0x00001000"/>
   </object>
   <object type="Package" os_index="13" cpuset="0x0000ff00,,,,,,0x0000ff00,,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000">
    <object type="NUMANode" os_index="13" cpuset="0x0000ff00,,,,,,0x0000ff00,,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="104" cpuset="0x00000100,,,0x0" complete_cpuset="0x00000100,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="105" cpuset="0x00000200,,,0x0" complete_cpuset="0x00000200,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="106" cpuset="0x00000400,,,0x0" complete_cpuset="0x00000400,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="107" cpuset="0x00000800,,,0x0" complete_cpuset="0x00000800,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="108" cpuset="0x00001000,,,0x0" complete_cpuset="0x00001000,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="109" cpuset="0x00002000,,,0x0" complete_cpuset="0x00002000,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="110" cpuset="0x00004000,,,0x0" complete_cpuset="0x00004000,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="111" cpuset="0x00008000,,,0x0" complete_cpuset="0x00008000,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="296" cpuset="0x00000100,,,,,,,,,0x0" complete_cpuset="0x00000100,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="297" cpuset="0x00000200,,,,,,,,,0x0" complete_cpuset="0x00000200,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="298" cpuset="0x00000400,,,,,,,,,0x0" complete_cpuset="0x00000400,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="299" cpuset="0x00000800,,,,,,,,,0x0" complete_cpuset="0x00000800,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="300" cpuset="0x00001000,,,,,,,,,0x0" complete_cpuset="0x00001000,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="301" cpuset="0x00002000,,,,,,,,,0x0" complete_cpuset="0x00002000,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="302" cpuset="0x00004000,,,,,,,,,0x0" complete_cpuset="0x00004000,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
    <object type="PU" os_index="303" cpuset="0x00008000,,,,,,,,,0x0" complete_cpuset="0x00008000,,,,,,,,,0x0" nodeset="0x00002000" complete_nodeset="0x00002000"/>
   </object>
  </object>
  <object type="Group" cpuset="0xffff0000,,,,,,0xffff0000,,,0x0" complete_cpuset="0xffff0000,,,,,,0xffff0000,,,0x0" nodeset="0x0000c000" complete_nodeset="0x0000c000" kind="1" subkind="0">
   <object type="Package" os_index="14" cpuset="0x00ff0000,,,,,,0x00ff0000,,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000">
    <object type="NUMANode" os_index="14" cpuset="0x00ff0000,,,,,,0x00ff0000,,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="112" cpuset="0x00010000,,,0x0" complete_cpuset="0x00010000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="113" cpuset="0x00020000,,,0x0" complete_cpuset="0x00020000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="114" cpuset="0x00040000,,,0x0" complete_cpuset="0x00040000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="115" cpuset="0x00080000,,,0x0" complete_cpuset="0x00080000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="116" cpuset="0x00100000,,,0x0" complete_cpuset="0x00100000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="117" cpuset="0x00200000,,,0x0" complete_cpuset="0x00200000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="118" cpuset="0x00400000,,,0x0" complete_cpuset="0x00400000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="119" cpuset="0x00800000,,,0x0" complete_cpuset="0x00800000,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="304" cpuset="0x00010000,,,,,,,,,0x0" complete_cpuset="0x00010000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="305" cpuset="0x00020000,,,,,,,,,0x0" complete_cpuset="0x00020000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="306" cpuset="0x00040000,,,,,,,,,0x0" complete_cpuset="0x00040000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="307" cpuset="0x00080000,,,,,,,,,0x0" complete_cpuset="0x00080000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="308" cpuset="0x00100000,,,,,,,,,0x0" complete_cpuset="0x00100000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="309" cpuset="0x00200000,,,,,,,,,0x0" complete_cpuset="0x00200000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="310" cpuset="0x00400000,,,,,,,,,0x0" complete_cpuset="0x00400000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
    <object type="PU" os_index="311" cpuset="0x00800000,,,,,,,,,0x0" complete_cpuset="0x00800000,,,,,,,,,0x0" nodeset="0x00004000" complete_nodeset="0x00004000"/>
   </object>
   <object type="Package" os_index="15" cpuset="0xff000000,,,,,,0xff000000,,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000">
    <object type="NUMANode" os_index="15" cpuset="0xff000000,,,,,,0xff000000,,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="120" cpuset="0x01000000,,,0x0" complete_cpuset="0x01000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="121" cpuset="0x02000000,,,0x0" complete_cpuset="0x02000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="122" cpuset="0x04000000,,,0x0" complete_cpuset="0x04000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="123" cpuset="0x08000000,,,0x0" complete_cpuset="0x08000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="124" cpuset="0x10000000,,,0x0" complete_cpuset="0x10000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="125" cpuset="0x20000000,,,0x0" complete_cpuset="0x20000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="126" cpuset="0x40000000,,,0x0" complete_cpuset="0x40000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="127" cpuset="0x80000000,,,0x0" complete_cpuset="0x80000000,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="312" cpuset="0x01000000,,,,,,,,,0x0" complete_cpuset="0x01000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="313" cpuset="0x02000000,,,,,,,,,0x0" complete_cpuset="0x02000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="314" cpuset="0x04000000,,,,,,,,,0x0" complete_cpuset="0x04000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="315" cpuset="0x08000000,,,,,,,,,0x0" complete_cpuset="0x08000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="316" cpuset="0x10000000,,,,,,,,,0x0" complete_cpuset="0x10000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="317" cpuset="0x20000000,,,,,,,,,0x0" complete_cpuset="0x20000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="318" cpuset="0x40000000,,,,,,,,,0x0" complete_cpuset="0x40000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
    <object type="PU" os_index="319" cpuset="0x80000000,,,,,,,,,0x0" complete_cpuset="0x80000000,,,,,,,,,0x0" nodeset="0x00008000" complete_nodeset="0x00008000"/>
   </object>
  </object>
  <object type="Group" cpuset="0x0000ffff,,,,,,0x0000ffff,,,,0x0" complete_cpuset="0x0000ffff,,,,,,0x0000ffff,,,,0x0" nodeset="0x00030000" complete_nodeset="0x00030000" kind="1" subkind="0">
   <object type="Package" os_index="16" cpuset="0x000000ff,,,,,,0x000000ff,,,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000">
    <object type="NUMANode" os_index="16" cpuset="0x000000ff,,,,,,0x000000ff,,,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="128" cpuset="0x00000001,,,,0x0" complete_cpuset="0x00000001,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="129" cpuset="0x00000002,,,,0x0" complete_cpuset="0x00000002,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="130" cpuset="0x00000004,,,,0x0" complete_cpuset="0x00000004,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="131" cpuset="0x00000008,,,,0x0" complete_cpuset="0x00000008,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="132" cpuset="0x00000010,,,,0x0" complete_cpuset="0x00000010,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="133" cpuset="0x00000020,,,,0x0" complete_cpuset="0x00000020,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="134" cpuset="0x00000040,,,,0x0" complete_cpuset="0x00000040,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="135" cpuset="0x00000080,,,,0x0" complete_cpuset="0x00000080,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="320" cpuset="0x00000001,,,,,,,,,,0x0" complete_cpuset="0x00000001,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="321" cpuset="0x00000002,,,,,,,,,,0x0" complete_cpuset="0x00000002,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="322" cpuset="0x00000004,,,,,,,,,,0x0" complete_cpuset="0x00000004,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="323" cpuset="0x00000008,,,,,,,,,,0x0" complete_cpuset="0x00000008,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="324" cpuset="0x00000010,,,,,,,,,,0x0" complete_cpuset="0x00000010,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="325" cpuset="0x00000020,,,,,,,,,,0x0" complete_cpuset="0x00000020,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="326" cpuset="0x00000040,,,,,,,,,,0x0" complete_cpuset="0x00000040,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
    <object type="PU" os_index="327" cpuset="0x00000080,,,,,,,,,,0x0" complete_cpuset="0x00000080,,,,,,,,,,0x0" nodeset="0x00010000" complete_nodeset="0x00010000"/>
   </object>
   <object type="Package" os_index="17" cpuset="0x0000ff00,,,,,,0x0000ff00,,,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000">
    <object type="NUMANode" os_index="17" cpuset="0x0000ff00,,,,,,0x0000ff00,,,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="136" cpuset="0x00000100,,,,0x0" complete_cpuset="0x00000100,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="137" cpuset="0x00000200,,,,0x0" complete_cpuset="0x00000200,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="138" cpuset="0x00000400,,,,0x0" complete_cpuset="0x00000400,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="139" cpuset="0x00000800,,,,0x0" complete_cpuset="0x00000800,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="140" cpuset="0x00001000,,,,0x0" complete_cpuset="0x00001000,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="141" cpuset="0x00002000,,,,0x0" complete_cpuset="0x00002000,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="142" cpuset="0x00004000,,,,0x0" complete_cpuset="0x00004000,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="143" cpuset="0x00008000,,,,0x0" complete_cpuset="0x00008000,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="328" cpuset="0x00000100,,,,,,,,,,0x0" complete_cpuset="0x00000100,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="329" cpuset="0x00000200,,,,,,,,,,0x0" complete_cpuset="0x00000200,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="330" cpuset="0x00000400,,,,,,,,,,0x0" complete_cpuset="0x00000400,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="331" cpuset="0x00000800,,,,,,,,,,0x0" complete_cpuset="0x00000800,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="332" cpuset="0x00001000,,,,,,,,,,0x0" complete_cpuset="0x00001000,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="333" cpuset="0x00002000,,,,,,,,,,0x0" complete_cpuset="0x00002000,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="334" cpuset="0x00004000,,,,,,,,,,0x0" complete_cpuset="0x00004000,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
    <object type="PU" os_index="335" cpuset="0x00008000,,,,,,,,,,0x0" complete_cpuset="0x00008000,,,,,,,,,,0x0" nodeset="0x00020000" complete_nodeset="0x00020000"/>
   </object>
  </object>
  <object type="Group" cpuset="0xffff0000,,,,,,0xffff0000,,,,0x0" complete_cpuset="0xffff0000,,,,,,0xffff0000,,,,0x0" nodeset="0x000c0000" complete_nodeset="0x000c0000" kind="1" subkind="0">
   <object type="Package" os_index="18" cpuset="0x00ff0000,,,,,,0x00ff0000,,,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000">
    <object type="NUMANode" os_index="18" cpuset="0x00ff0000,,,,,,0x00ff0000,,,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="144" cpuset="0x00010000,,,,0x0" complete_cpuset="0x00010000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="145" cpuset="0x00020000,,,,0x0" complete_cpuset="0x00020000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="146" cpuset="0x00040000,,,,0x0" complete_cpuset="0x00040000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="147" cpuset="0x00080000,,,,0x0" complete_cpuset="0x00080000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="148" cpuset="0x00100000,,,,0x0" complete_cpuset="0x00100000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="149" cpuset="0x00200000,,,,0x0" complete_cpuset="0x00200000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="150" cpuset="0x00400000,,,,0x0" complete_cpuset="0x00400000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="151" cpuset="0x00800000,,,,0x0" complete_cpuset="0x00800000,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="336" cpuset="0x00010000,,,,,,,,,,0x0" complete_cpuset="0x00010000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="337" cpuset="0x00020000,,,,,,,,,,0x0" complete_cpuset="0x00020000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="338" cpuset="0x00040000,,,,,,,,,,0x0" complete_cpuset="0x00040000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="339" cpuset="0x00080000,,,,,,,,,,0x0" complete_cpuset="0x00080000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="340" cpuset="0x00100000,,,,,,,,,,0x0" complete_cpuset="0x00100000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="341" cpuset="0x00200000,,,,,,,,,,0x0" complete_cpuset="0x00200000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="342" cpuset="0x00400000,,,,,,,,,,0x0" complete_cpuset="0x00400000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
    <object type="PU" os_index="343" cpuset="0x00800000,,,,,,,,,,0x0" complete_cpuset="0x00800000,,,,,,,,,,0x0" nodeset="0x00040000" complete_nodeset="0x00040000"/>
   </object>
   <object type="Package" os_index="19" cpuset="0xff000000,,,,,,0xff000000,,,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000">
    <object type="NUMANode" os_index="19" cpuset="0xff000000,,,,,,0xff000000,,,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="152" cpuset="0x01000000,,,,0x0" complete_cpuset="0x01000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="153" cpuset="0x02000000,,,,0x0" complete_cpuset="0x02000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="154" cpuset="0x04000000,,,,0x0" complete_cpuset="0x04000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="155" cpuset="0x08000000,,,,0x0" complete_cpuset="0x08000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="156" cpuset="0x10000000,,,,0x0" complete_cpuset="0x10000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="157" cpuset="0x20000000,,,,0x0" complete_cpuset="0x20000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="158" cpuset="0x40000000,,,,0x0" complete_cpuset="0x40000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="159" cpuset="0x80000000,,,,0x0" complete_cpuset="0x80000000,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="344" cpuset="0x01000000,,,,,,,,,,0x0" complete_cpuset="0x01000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="345" cpuset="0x02000000,,,,,,,,,,0x0" complete_cpuset="0x02000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="346" cpuset="0x04000000,,,,,,,,,,0x0" complete_cpuset="0x04000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="347" cpuset="0x08000000,,,,,,,,,,0x0" complete_cpuset="0x08000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="348" cpuset="0x10000000,,,,,,,,,,0x0" complete_cpuset="0x10000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="349" cpuset="0x20000000,,,,,,,,,,0x0" complete_cpuset="0x20000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="350" cpuset="0x40000000,,,,,,,,,,0x0" complete_cpuset="0x40000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
    <object type="PU" os_index="351" cpuset="0x80000000,,,,,,,,,,0x0" complete_cpuset="0x80000000,,,,,,,,,,0x0" nodeset="0x00080000" complete_nodeset="0x00080000"/>
   </object>
  </object>
  <object type="Group" cpuset="0x0000ffff,,,,,,0x0000ffff,,,,,0x0" complete_cpuset="0x0000ffff,,,,,,0x0000ffff,,,,,0x0" nodeset="0x00300000" complete_nodeset="0x00300000" kind="1" subkind="0">
   <object type="Package" os_index="20" cpuset="0x000000ff,,,,,,0x000000ff,,,,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000">
    <object type="NUMANode" os_index="20" cpuset="0x000000ff,,,,,,0x000000ff,,,,,0x0" complete_cpuset="0x000000ff,,,,,,0x000000ff,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="160" cpuset="0x00000001,,,,,0x0" complete_cpuset="0x00000001,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="161" cpuset="0x00000002,,,,,0x0" complete_cpuset="0x00000002,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="162" cpuset="0x00000004,,,,,0x0" complete_cpuset="0x00000004,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="163" cpuset="0x00000008,,,,,0x0" complete_cpuset="0x00000008,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="164" cpuset="0x00000010,,,,,0x0" complete_cpuset="0x00000010,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="165" cpuset="0x00000020,,,,,0x0" complete_cpuset="0x00000020,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="166" cpuset="0x00000040,,,,,0x0" complete_cpuset="0x00000040,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="167" cpuset="0x00000080,,,,,0x0" complete_cpuset="0x00000080,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="352" cpuset="0x00000001,,,,,,,,,,,0x0" complete_cpuset="0x00000001,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="353" cpuset="0x00000002,,,,,,,,,,,0x0" complete_cpuset="0x00000002,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="354" cpuset="0x00000004,,,,,,,,,,,0x0" complete_cpuset="0x00000004,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="355" cpuset="0x00000008,,,,,,,,,,,0x0" complete_cpuset="0x00000008,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="356" cpuset="0x00000010,,,,,,,,,,,0x0" complete_cpuset="0x00000010,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="357" cpuset="0x00000020,,,,,,,,,,,0x0" complete_cpuset="0x00000020,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="358" cpuset="0x00000040,,,,,,,,,,,0x0" complete_cpuset="0x00000040,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
    <object type="PU" os_index="359" cpuset="0x00000080,,,,,,,,,,,0x0" complete_cpuset="0x00000080,,,,,,,,,,,0x0" nodeset="0x00100000" complete_nodeset="0x00100000"/>
   </object>
   <object type="Package" os_index="21" cpuset="0x0000ff00,,,,,,0x0000ff00,,,,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000">
    <object type="NUMANode" os_index="21" cpuset="0x0000ff00,,,,,,0x0000ff00,,,,,0x0" complete_cpuset="0x0000ff00,,,,,,0x0000ff00,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="168" cpuset="0x00000100,,,,,0x0" complete_cpuset="0x00000100,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="169" cpuset="0x00000200,,,,,0x0" complete_cpuset="0x00000200,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="170" cpuset="0x00000400,,,,,0x0" complete_cpuset="0x00000400,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="171" cpuset="0x00000800,,,,,0x0" complete_cpuset="0x00000800,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="172" cpuset="0x00001000,,,,,0x0" complete_cpuset="0x00001000,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="173" cpuset="0x00002000,,,,,0x0" complete_cpuset="0x00002000,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="174" cpuset="0x00004000,,,,,0x0" complete_cpuset="0x00004000,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="175" cpuset="0x00008000,,,,,0x0" complete_cpuset="0x00008000,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="360" cpuset="0x00000100,,,,,,,,,,,0x0" complete_cpuset="0x00000100,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="361" cpuset="0x00000200,,,,,,,,,,,0x0" complete_cpuset="0x00000200,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="362" cpuset="0x00000400,,,,,,,,,,,0x0" complete_cpuset="0x00000400,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="363" cpuset="0x00000800,,,,,,,,,,,0x0" complete_cpuset="0x00000800,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="364" cpuset="0x00001000,,,,,,,,,,,0x0" complete_cpuset="0x00001000,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="365" cpuset="0x00002000,,,,,,,,,,,0x0" complete_cpuset="0x00002000,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="366" cpuset="0x00004000,,,,,,,,,,,0x0" complete_cpuset="0x00004000,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
    <object type="PU" os_index="367" cpuset="0x00008000,,,,,,,,,,,0x0" complete_cpuset="0x00008000,,,,,,,,,,,0x0" nodeset="0x00200000" complete_nodeset="0x00200000"/>
   </object>
  </object>
  <object type="Group" cpuset="0xffff0000,,,,,,0xffff0000,,,,,0x0" complete_cpuset="0xffff0000,,,,,,0xffff0000,,,,,0x0" nodeset="0x00c00000" complete_nodeset="0x00c00000" kind="1" subkind="0">
   <object type="Package" os_index="22" cpuset="0x00ff0000,,,,,,0x00ff0000,,,,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000">
    <object type="NUMANode" os_index="22" cpuset="0x00ff0000,,,,,,0x00ff0000,,,,,0x0" complete_cpuset="0x00ff0000,,,,,,0x00ff0000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="176" cpuset="0x00010000,,,,,0x0" complete_cpuset="0x00010000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="177" cpuset="0x00020000,,,,,0x0" complete_cpuset="0x00020000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="178" cpuset="0x00040000,,,,,0x0" complete_cpuset="0x00040000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="179" cpuset="0x00080000,,,,,0x0" complete_cpuset="0x00080000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="180" cpuset="0x00100000,,,,,0x0" complete_cpuset="0x00100000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="181" cpuset="0x00200000,,,,,0x0" complete_cpuset="0x00200000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="182" cpuset="0x00400000,,,,,0x0" complete_cpuset="0x00400000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="183" cpuset="0x00800000,,,,,0x0" complete_cpuset="0x00800000,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="368" cpuset="0x00010000,,,,,,,,,,,0x0" complete_cpuset="0x00010000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="369" cpuset="0x00020000,,,,,,,,,,,0x0" complete_cpuset="0x00020000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="370" cpuset="0x00040000,,,,,,,,,,,0x0" complete_cpuset="0x00040000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="371" cpuset="0x00080000,,,,,,,,,,,0x0" complete_cpuset="0x00080000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="372" cpuset="0x00100000,,,,,,,,,,,0x0" complete_cpuset="0x00100000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="373" cpuset="0x00200000,,,,,,,,,,,0x0" complete_cpuset="0x00200000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="374" cpuset="0x00400000,,,,,,,,,,,0x0" complete_cpuset="0x00400000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
    <object type="PU" os_index="375" cpuset="0x00800000,,,,,,,,,,,0x0" complete_cpuset="0x00800000,,,,,,,,,,,0x0" nodeset="0x00400000" complete_nodeset="0x00400000"/>
   </object>
   <object type="Package" os_index="23" cpuset="0xff000000,,,,,,0xff000000,,,,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000">
    <object type="NUMANode" os_index="23" cpuset="0xff000000,,,,,,0xff000000,,,,,0x0" complete_cpuset="0xff000000,,,,,,0xff000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="184" cpuset="0x01000000,,,,,0x0" complete_cpuset="0x01000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="185" cpuset="0x02000000,,,,,0x0" complete_cpuset="0x02000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="186" cpuset="0x04000000,,,,,0x0" complete_cpuset="0x04000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="187" cpuset="0x08000000,,,,,0x0" complete_cpuset="0x08000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="188" cpuset="0x10000000,,,,,0x0" complete_cpuset="0x10000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="189" cpuset="0x20000000,,,,,0x0" complete_cpuset="0x20000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="190" cpuset="0x40000000,,,,,0x0" complete_cpuset="0x40000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="191" cpuset="0x80000000,,,,,0x0" complete_cpuset="0x80000000,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="376" cpuset="0x01000000,,,,,,,,,,,0x0" complete_cpuset="0x01000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="377" cpuset="0x02000000,,,,,,,,,,,0x0" complete_cpuset="0x02000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="378" cpuset="0x04000000,,,,,,,,,,,0x0" complete_cpuset="0x04000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="379" cpuset="0x08000000,,,,,,,,,,,0x0" complete_cpuset="0x08000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="380" cpuset="0x10000000,,,,,,,,,,,0x0" complete_cpuset="0x10000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="381" cpuset="0x20000000,,,,,,,,,,,0x0" complete_cpuset="0x20000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="382" cpuset="0x40000000,,,,,,,,,,,0x0" complete_cpuset="0x40000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
    <object type="PU" os_index="383" cpuset="0x80000000,,,,,,,,,,,0x0" complete_cpuset="0x80000000,,,,,,,,,,,0x0" nodeset="0x00800000" complete_nodeset="0x00800000"/>
   </object>
  </object>
 </object>
</topology>
