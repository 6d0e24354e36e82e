import mpi.*;

final class Objects extends Cases {
    private static final class Particle extends Struct {
        final int mass = addDouble(), cells = addShort(2), tag = addStruct(MPI.int2);

        Particle() throws MPIException {}

        @Override
        protected Data newData() {
            return new Data();
        }

        final class Data extends Struct.Data {
            void set(int value) {
                putDouble(mass, value);
                putShort(cells, 1, (short) value);
                tag().putIndex(value);
            }

            int[] get() {
                return ints((int) getDouble(mass), getShort(cells, 1), tag().getIndex());
            }

            private Int2.Data tag() {
                return getData(MPI.int2, tag);
            }
        }
    }

    public void theEnvironmentDescribesItself() throws MPIException {
        same(MPI.getLibVersion().startsWith("Cohort") && MPI.isThreadMain() && MPI.wtick() > 0, true);
        same((Integer) MPI.COMM_WORLD.getAttr(MPI.TAG_UB) >= 32767, true);
        same(MPI.COMM_WORLD.getAttr(MPI.WTIME_IS_GLOBAL) instanceof Boolean, true);
        same(world.getErrhandler(), MPI.ERRORS_RETURN);
    }

    public void textSurvivesInBothDirections() throws MPIException {
        String text = "na\u00efve \ud83d\ude00";
        world.setName(text);
        same(world.getName(), text);
        Info info = new Info();
        info.set("key", text);
        Info copy = info.clone();
        info.delete("key");
        same(new Object[] {info.get("key"), copy.size(), copy.getKey(0), copy.get("key")},
                new Object[] {null, 1, "key", text});
    }

    public void groupsMakeCommunicators() throws MPIException {
        Group all = world.getGroup(), even = all.rangeIncl(new int[][] {{0, 3, 2}}), odd = all.excl(ints(0, 2));
        same(Group.compare(Group.union(even, odd), all), MPI.SIMILAR);
        same(Group.compare(Group.difference(all, even), odd), MPI.IDENT);
        same(Group.intersection(even, odd).getSize(), 0);
        same(Group.translateRanks(all, ints(1, 2), odd), ints(0, MPI.UNDEFINED));
        same(world.create(even).isNull(), rank % 2 == 1);
        same(world.createGroup(rank % 2 == 0 ? even : odd, 0).getRank(), rank / 2);
        same(world.splitType(Comm.TYPE_SHARED, 0, MPI.INFO_NULL).isInter(), false);
    }

    public void aDuplicateHasTheAttributesOfTheOriginal() throws MPIException {
        int key = Comm.createKeyval();
        world.setAttr(key, "value");
        Intracomm copy = world.iDup();
        copy.getRequest().waitFor();
        world.deleteAttr(key);
        same(new Object[] {world.getAttr(key), copy.getAttr(key)}, new Object[] {null, "value"});
        same(Comm.compare(world, copy), MPI.CONGRUENT);
        fails(MPI.ERR_KEYVAL, () -> MPI.INT.getAttr(key));
        Comm.freeKeyval(key);
        fails(MPI.ERR_KEYVAL, () -> copy.getAttr(key));
    }

    public void aGridKnowsItsNeighbours() throws MPIException {
        int[] dims = new int[2];
        CartComm.createDims(4, dims);
        CartComm grid = world.createCart(dims, new boolean[] {true, false}, false).dup();
        CartParms shape = grid.getTopo();
        same(shape.getPeriod(0) && !shape.getPeriod(1) && shape.getDim(1) == 2 && shape.getCoord(1) == rank % 2, true);
        same(grid.getRank(grid.getCoords(3)), 3);
        same(grid.shift(1, 1).getRankDest(), rank % 2 == 0 ? rank + 1 : MPI.PROC_NULL);
        same(grid.sub(new boolean[] {true, false}).getRank(), rank / 2);
        int[] around = {-1, -1, -1, -1};
        grid.neighborAllGather(ints(rank), 1, MPI.INT, around, 1, MPI.INT);
        same(around, rank % 2 == 0 ? ints(rank ^ 2, rank ^ 2, -1, rank + 1) : ints(rank ^ 2, rank ^ 2, rank - 1, -1));
        fails(MPI.ERR_BUFFER, () -> grid.neighborAllGather(ints(rank), 1, MPI.INT, new int[3], 1, MPI.INT));
        fails(MPI.ERR_ARG, () -> grid.getRank(ints(0)));
    }

    public void aGraphKnowsItsNeighbours() throws MPIException {
        GraphComm pairs = world.createGraph(ints(1, 2, 3, 4), ints(1, 0, 3, 2), false);
        same(pairs.getNeighbors(rank), ints(rank ^ 1));
        same(pairs.getDims().getEdge(2), 3);

        int[] leaves = {1, 2, 3};
        GraphComm star = world.createDistGraphAdjacent(
                rank == 0 ? ints() : ints(0), rank == 0 ? leaves : ints(), MPI.INFO_NULL, false);
        int[] received = new int[rank == 0 ? 0 : 1];
        star.iNeighborAllToAll(rank == 0 ? leaves : ints(), 1, MPI.INT, received, 1, MPI.INT).waitFor();
        same(received, rank == 0 ? ints() : ints(rank));
        same(star.getDistGraphNeighbors().isWeighted(), false);

        DistGraphNeighbors ring = world.createDistGraph(ints(rank), ints(1), ints(next), ints(10 + rank), null, false)
                .getDistGraphNeighbors();
        same(ints(ring.getSource(0), ring.getSourceWeight(0)), ints(previous, 10 + previous));
    }

    public void aDatatypeMeasuresItselfInElements() throws MPIException {
        Datatype type = Datatype.createResized(Datatype.createHIndexed(ints(1, 2), ints(8, 24), MPI.DOUBLE), 0, 48);
        same(ints(type.getSize(), type.getLb(), type.getExtent(), type.getTrueLb(), type.getTrueExtent()),
                ints(3, 0, 6, 1, 4));
    }

    public void structsTravel() throws MPIException {
        Particle particle = new Particle();
        byte[] two = new byte[2 * particle.getExtent()];
        Particle.Data second = particle.getData(two, 1);
        second.set(rank + 1);
        world.sendRecvReplace(two, 2, particle.getType(), next, 0, previous, 0);
        same(second.get(), ints(previous + 1, previous + 1, previous + 1));
    }
}
