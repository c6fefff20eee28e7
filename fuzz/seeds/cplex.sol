<CPLEXSolution version="1.2">
<variables>
<variable name="a" index="0" value="1"/>
</variables>
