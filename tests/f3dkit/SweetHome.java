// Opens homes and OBJ files with Sweet Home 3D's own classes, and saves what its 3D view would show as FILE.shown/3d.obj.

import com.eteks.sweethome3d.io.HomeFileRecorder;
import com.eteks.sweethome3d.j3d.OBJLoader;
import com.eteks.sweethome3d.j3d.OBJWriter;
import com.eteks.sweethome3d.j3d.Object3DBranchFactory;
import com.eteks.sweethome3d.j3d.ModelManager;
import com.eteks.sweethome3d.model.*;
import java.io.File;
import javax.imageio.ImageIO;
import javax.media.j3d.Node;

public class SweetHome {
    public static void main(String[] paths) {
        try {
            for (String path : paths) {
                File folder = new File(path + ".shown");
                folder.mkdir();
                try (OBJWriter shown = new OBJWriter(new File(folder, "3d.obj"), null, -1)) {
                    if (path.endsWith(".obj")) {
                        shown.writeNode(new OBJLoader().load(new File(path).toURI().toURL()).getSceneGroup(), "all");
                    } else {
                        showHome(path, folder, shown);
                    }
                }
            }
        } catch (Exception error) {
            error.printStackTrace();
            System.exit(1);
        }
        System.exit(0); // Java 3D leaves threads running
    }

    static void showHome(String path, File folder, OBJWriter shown) throws Exception {
        HomeFileRecorder recorder = new HomeFileRecorder(0, false, null, false, true);
        Home home = recorder.readHome(path);
        if (home.isRepaired()) throw new IllegalStateException(path + " was damaged");
        recorder.writeHome(home, new File(folder, "saved.sh3d").getPath());
        Object3DBranchFactory factory = new Object3DBranchFactory();
        int number = 0;
        for (HomePieceOfFurniture piece : home.getFurniture()) {
            ModelManager.getInstance().loadModel(piece.getModel()); // the view would draw a red box, and say nothing
            ImageIO.read(piece.getIcon().openStream()).getWidth();
            shown.writeNode((Node) factory.createObject3D(home, piece, true), "piece" + number++);
        }
        for (Wall wall : home.getWalls()) shown.writeNode((Node) factory.createObject3D(home, wall, true), "wall");
        for (Room room : home.getRooms()) shown.writeNode((Node) factory.createObject3D(home, room, true), "room");
    }
}
