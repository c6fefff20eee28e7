<CPLEXSolution version="1.2">
<variables>
<variable name="a" index="0" value="1"/>
<variable name="&#98;" index="1" value="0"/>
<variable name="c" index="2" value="1"/>
</variables>
